#include "tests/faults/audit.h"

struct parts {
    int wanted;
    int found;
};

static void count_part(struct parts *parts, bool is_there)
{
    parts->wanted++;
    parts->found += is_there;
}

static void count_version(struct parts *parts, struct diary *diary, const struct write *write)
{
    const char *line = textf("GET /v1/slots/run/versions/%s", write->rev);
    /* A tombstone's rev is gone, unlike one that the server never had. */
    count_part(parts, insist(diary, line).status == (write->kind == DELETE ? 410 : 200));
    for (size_t i = 0; i < MAX_WRITE_FILES && write->files[i].data; i++) {
        struct reply file = insist(diary, textf("%s/files/%s", line, write_paths[i]));
        count_part(parts, file.status == 200 && bytes_equal(file.body, write->files[i]));
    }
}

/* Versions count up, so one beyond those that were acknowledged is a write that applied twice. */
static void audit_head(struct audit *audit, struct diary *diary, struct parts versions)
{
    struct reply list = expect(insist(diary, "GET /v1/slots?deleted=true"), 200);
    int head = (int)json_number_value(json_at(list.json, "slots.0.version"));
    if (head > versions.wanted)
        audit->doubled += head - versions.wanted;
    else if (head < versions.found)
        audit->half_applied++;
}

static void count_loss(struct audit *audit, const struct write *write)
{
    audit->lost++;
    int64_t first_ms = audit->first_lost_ms;
    while ((!first_ms || write->acknowledged_ms < first_ms) &&
           !atomic_compare_exchange_weak(&audit->first_lost_ms, &first_ms, write->acknowledged_ms))
        continue;
}

void audit_diary(struct audit *audit, struct diary *diary)
{
    audit->writes += diary->count;
    audit->retried += diary->retried;
    struct reply stats = insist(diary, "GET /v1/stats");
    if (stats.status == 401) { /* the player is lost too */
        for (int i = 0; i < diary->count; i++)
            count_loss(audit, &diary->writes[i]);
        return;
    }
    expect(stats, 200);
    struct parts versions = {0};
    for (int i = 0; i < diary->count; i++) {
        const struct write *write = &diary->writes[i];
        const char *scope = textf("stats.n%d.scopes.w%d", i / SCOPES_PER_STAT, i);
        int times = (int)json_number_value(json_at(stats.json, scope));
        struct parts parts = {0};
        if (write->adds)
            count_part(&parts, times > 0);
        if (write->kind != STAT_ADD) {
            count_version(&parts, diary, write);
            count_part(&versions, parts.found > 0);
        }
        if (parts.found == 0)
            count_loss(audit, write);
        audit->half_applied += parts.found > 0 && parts.found < parts.wanted;
        audit->doubled += times > 1;
    }
    audit_head(audit, diary, versions);
}

const char *audit_text(struct audit audit)
{
    return textf(
        "%d writes acknowledged, %d requests retried: %d lost, %d doubled, %d half applied",
        audit.writes, audit.retried, audit.lost, audit.doubled, audit.half_applied);
}
