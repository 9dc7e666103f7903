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

static void count_version(struct parts *parts, struct write_log *write_log,
                          const struct write *write)
{
    const char *line = textf("GET /v1/slots/run/versions/%s", write->rev);
    /* A tombstone's rev is gone, unlike one that the server never had. */
    count_part(parts, retry(write_log, line).status == (write->kind == DELETE ? 410 : 200));
    for (size_t i = 0; i < MAX_WRITE_FILES && write->files[i].data; i++) {
        struct reply file = retry(write_log, textf("%s/files/%s", line, write_paths[i]));
        count_part(parts, file.status == 200 && bytes_equal(file.body, write->files[i]));
    }
}

/* Versions count up, so one beyond those that were acknowledged is a write that applied twice. */
static void audit_head(struct audit *audit, struct write_log *write_log, struct parts versions)
{
    struct reply list = expect(retry(write_log, "GET /v1/slots?deleted=true"), 200);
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

void audit_write_log(struct audit *audit, struct write_log *write_log)
{
    audit->writes += write_log->count;
    audit->retried += write_log->retried;
    struct reply stats = retry(write_log, "GET /v1/stats");
    if (stats.status == 401) { /* the player is lost too */
        for (int i = 0; i < write_log->count; i++)
            count_loss(audit, &write_log->writes[i]);
        return;
    }
    expect(stats, 200);
    struct parts versions = {0};
    for (int i = 0; i < write_log->count; i++) {
        const struct write *write = &write_log->writes[i];
        const char *scope = textf("stats.n%d.scopes.w%d", i / SCOPES_PER_STAT, i);
        int times = (int)json_number_value(json_at(stats.json, scope));
        struct parts parts = {0};
        if (write->adds)
            count_part(&parts, times > 0);
        if (write->kind != STAT_ADD) {
            count_version(&parts, write_log, write);
            count_part(&versions, parts.found > 0);
        }
        if (parts.found == 0)
            count_loss(audit, write);
        audit->half_applied += parts.found > 0 && parts.found < parts.wanted;
        audit->doubled += times > 1;
    }
    audit_head(audit, write_log, versions);
}

const char *audit_text(struct audit audit)
{
    return textf(
        "%d writes acknowledged, %d requests retried: %d lost, %d doubled, %d half applied",
        audit.writes, audit.retried, audit.lost, audit.doubled, audit.half_applied);
}
