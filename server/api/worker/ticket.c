#include "server/api/worker/ticket.h"

#include "common/json.h"
#include "server/base/log.h"
#include "server/providers/openid.h"
#include "server/providers/steam.h"

#include <ctype.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MAX_TICKET_BYTES = 16 << 10,
    MAX_NAME_BYTES = 32,
    STEAM_MS = 6000, /* from the request's start, so a queue for a hung Steam soon clears */
    STEAM_CALLS_AT_ONCE = 16,
};

/* What a request keeps while it is on the outbound lane. */
struct check {
    struct key_cache *keys;
    const char *ticket;
    int64_t revision;
    int64_t deadline_ms;
    struct openid_provider openid;
    struct steam_provider steam;
    struct jwt *jwt; /* NULL for Steam */

    struct verdict verdict;
    struct steam_id steam_id;
};

const char *provider_name(struct request *request, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    char *name = text ? request_copy(request, text, length) : NULL;
    for (char *c = name; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (name && (!length || length > MAX_NAME_BYTES ||
                 name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")]))
        request_fail(request, "invalid_name",
                     "A provider's name is 1 to %d letters, digits, - and _.", MAX_NAME_BYTES);
    return name;
}

static void free_jwt(void *jwt)
{
    jwt_free(jwt);
}

static struct jwt *parse(struct request *request, const char *ticket, struct verdict *verdict)
{
    struct jwt *jwt = jwt_parse(ticket, verdict);
    return jwt ? request_own(request, jwt, free_jwt) : NULL;
}

static struct db_value vouched(struct request *request, const char *provider, int64_t revision,
                               const char *claims)
{
    struct db_value *fields = request_allocate(request, 3, sizeof *fields);
    if (!fields)
        return db_null(DB_RECORD);
    fields[0] = db_text(provider);
    fields[1] = db_int8(revision);
    fields[2] = db_text(claims);
    return db_record(fields, 3);
}

/* On the outbound lane. */
static void ask_provider(void *state)
{
    struct check *check = state;
    if (check->jwt)
        openid_verify(check->keys, &check->openid, check->jwt, &check->verdict);
    else
        check->steam_id =
            steam_verify(&check->steam, check->ticket, check->deadline_ms, &check->verdict);
}

static const char *setting(const json_t *settings, const char *name)
{
    return json_string_value(json_object_get(settings, name));
}

/* Reads the row of provider_find(), and sends the request out unless the ticket is malformed. */
static struct check *begin_check(struct request *request, const struct worker *worker,
                                 const char *ticket)
{
    const struct db *db = worker->db;
    const char *text = db_get_text(db, "settings");
    const json_t *settings = request_own_json(
        request, saveslot_json_read(&(struct saveslot_json_reading){0}, text, strlen(text)));
    struct check *check = request_allocate(request, 1, sizeof *check);
    if (!request_ok(request))
        return NULL;
    *check = (struct check){worker->settings->provider_keys, ticket, db_get_number(db, "revision"),
                            .deadline_ms = request->started_ms + STEAM_MS};

    /* A provider's keys are fetched one at a time, and no address can take all of the lane. */
    const char *turn = NULL;
    if (strcmp(setting(settings, "kind"), "steam") == 0) {
        static atomic_uint count;
        check->steam = (struct steam_provider){
            setting(settings, "url"), request_format(request, "%s", db_get_text(db, "secret")),
            setting(settings, "identity"), json_object_get(settings, "app_ids")};
        if (steam_is_ticket(ticket, &check->verdict))
            turn =
                request_format(request, "%u %s", count++ % STEAM_CALLS_AT_ONCE, check->steam.url);
    } else {
        check->openid = (struct openid_provider){
            request_format(request, "%s", db_get_text(db, "id")), check->revision,
            setting(settings, "issuer"), setting(settings, "keys_url")};
        check->jwt = parse(request, ticket, &check->verdict);
        turn = check->jwt ? check->openid.id : NULL;
    }
    if (turn)
        request_send_out(request, (struct errand){ask_provider, check, turn});
    return check;
}

static void report(struct request *request, struct worker *worker, const char *provider,
                   const struct verdict *verdict)
{
    if (verdict->outcome == OUTCOME_REFUSED) {
        call(request, worker, "ticket_refuse",
             DB_ROW(sender(request, worker), db_text(verdict->cause)));
        return;
    }
    /* The cause may name an address inside the studio's network, so only the log has it. */
    log_line("cannot check a ticket with the provider %s: %s", provider, verdict->cause);
    if (verdict->outcome == OUTCOME_PROVIDER_DOWN)
        request_fail(request, "provider_unavailable",
                     "The provider \"%s\" did not answer. Try again. A device that has signed in "
                     "before can use its device_key alone.",
                     provider);
    else
        request_fail(request, "provider_misconfigured",
                     "The provider \"%s\" is wrongly set up. The server's log says how. A device "
                     "that has signed in before can use its device_key alone.",
                     provider);
}

struct db_value ticket_check(const struct fields *body, struct worker *worker, const char *game,
                             const char *provider)
{
    struct request *request = body->request;
    field_require(body, "ticket");
    const char *ticket = field_trimmed(body, "ticket", MAX_TICKET_BYTES);
    const struct check *check = request->errand.state;
    if (!request_ok(request))
        return db_null(DB_RECORD);

    /*
     * The usual sign-in with an ID token costs one call: SQL confirms the revision as it signs in.
     */
    if (!check && game && !request->is_rerun) {
        const struct jwt *jwt = parse(request, ticket, &(struct verdict){0});
        const char *id = jwt ? request_format(request, "%s/%s", game, provider) : NULL;
        int64_t revision;
        if (id && openid_verify_cached(worker->settings->provider_keys, id, jwt, &revision))
            return vouched(request, provider, revision, jwt_claims(jwt));
    }

    if (!check &&
        call(request, worker, "provider_find",
             DB_ROW(worker->caller, db_text(game), db_text(provider), sender(request, worker))))
        check = begin_check(request, worker, ticket);
    if (check && request_ok(request) && check->verdict.outcome)
        report(request, worker, provider, &check->verdict);
    if (!check || !request_ok(request))
        return db_null(DB_RECORD);
    return vouched(request, provider, check->revision,
                   check->jwt ? jwt_claims(check->jwt)
                              : request_format(request, "{\"sub\":\"%s\"}", check->steam_id.text));
}

bool ticket_was_current(struct request *request, const struct worker *worker)
{
    if (db_get_number(worker->db, "status"))
        return true;
    if (request->is_rerun)
        request_fail(request, "busy", "The provider's settings have just changed. Try again.");
    request->errand = (struct errand){0};
    request_run_again(request);
    return false;
}
