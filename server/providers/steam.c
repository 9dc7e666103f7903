#include "server/providers/steam.h"

#include "server/providers/fetch.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TICKET_BYTES = 2560,
    ERROR_OTHER_APP = 102
};

/* Steam refuses a ticket with status 200. Any other code is taken for a failure of Steam's. */
static const struct {
    int code;
    const char *cause;
} refusals[] = {
    {3, "Steam can't read it"},
    {101, "Steam says that it is invalid"},
    {ERROR_OTHER_APP, "it is for an app that is not among the provider's app_ids"},
    {105, "it was made for another identity than the provider's"},
};

bool steam_is_ticket(const char *ticket, struct verdict *verdict)
{
    size_t digits = strspn(ticket, "0123456789abcdefABCDEF");
    return (digits > 0 && !ticket[digits] && digits % 2 == 0 && digits / 2 <= MAX_TICKET_BYTES) ||
           verdict_fail(verdict, OUTCOME_REFUSED,
                        "it is not the bytes of GetAuthTicketForWebApi(), in hex");
}

/* The key goes in a header, since proxies log addresses. */
static json_t *ask(const struct steam_provider *provider, double app_id, const char *ticket,
                   int64_t deadline_ms, struct verdict *verdict)
{
    char *identity = curl_easy_escape(NULL, provider->identity, 0);
    json_t *url = identity ? json_sprintf("%s?appid=%.0f&identity=%s&ticket=%s", provider->url,
                                          app_id, identity, ticket)
                           : NULL;
    json_t *header = json_sprintf("x-webapi-key: %s", provider->key);
    struct fetch fetch = {json_string_value(url), json_string_value(header),
                          .deadline_ms = deadline_ms};
    json_t *reply = url && header ? fetch_json(&fetch, verdict) : NULL;
    if (!url || !header)
        verdict_fail(verdict, OUTCOME_PROVIDER_DOWN, "the server is short of memory");
    else if (fetch.status == 401 || fetch.status == 403)
        verdict_fail(verdict, OUTCOME_MISCONFIGURED,
                     "Steam does not accept the provider's secret for the app %.0f", app_id);
    json_decref(url);
    json_decref(header);
    curl_free(identity);
    return reply;
}

/* Under Family Sharing, `ownersteamid` is whoever lent the game. Returns Steam's error code. */
static double read_reply(json_t *reply, struct steam_id *id, struct verdict *verdict)
{
    const char *result = "";
    const char *steam_id = "";
    double code = 0;
    json_unpack(reply, "{s{s{sF}}}", "response", "error", "errorcode", &code);
    json_unpack(reply, "{s{s{ssss}}}", "response", "params", "result", &result, "steamid",
                &steam_id);
    size_t digits = strspn(steam_id, "0123456789");
    if (code == 0 && strcmp(result, "OK") == 0 && digits > 0 && digits < sizeof id->text &&
        !steam_id[digits]) {
        memcpy(id->text, steam_id, digits);
        *verdict = (struct verdict){0};
        return 0;
    }
    verdict_fail(verdict, OUTCOME_PROVIDER_DOWN,
                 "Steam named no player, and gave the error code %.0f", code);
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        if (code == refusals[i].code)
            verdict_fail(verdict, OUTCOME_REFUSED, "%s", refusals[i].cause);
    return code;
}

struct steam_id steam_verify(const struct steam_provider *provider, const char *ticket,
                             int64_t deadline_ms, struct verdict *verdict)
{
    struct steam_id id = {""};
    double code = ERROR_OTHER_APP;
    for (size_t i = 0; code == ERROR_OTHER_APP && i < json_array_size(provider->app_ids); i++) {
        json_t *reply = ask(provider, json_number_value(json_array_get(provider->app_ids, i)),
                            ticket, deadline_ms, verdict);
        code = reply ? read_reply(reply, &id, verdict) : 0;
        json_decref(reply);
    }
    return id;
}
