/* Paths and queries. The input is a method on one line, and a target on the next. */
#include "common/names.h"
#include "server/api/input/inputs.h"
#include "tests/fuzz/served.h"

#include <stdio.h>

static void prepare(void)
{
    seed_text("GET\n/v1/slots?limit=20&cursor=717569636b&deleted=TRUE");
    seed_text("HEAD\n/v1/slots/Hong%20Kong%2c%201860");
    seed_text("GET\n/v1/slots/%E4%BF%9D%E5%AD%98/versions/head/files/world/map%2Edat");
    seed_text(
        "PUT\n/v1/slots/quick?base=7-9f2c41d0&label=a+b&format=3.0&playtime=1.5e3&resolves=8,9");
    seed_text("PUT\n/v1/slots/a?played_at=2027-02-28t15:04:05.5+01:00&permadeath=1");
    seed_text("PUT\n/v1/slots/a?meta={'gold':[1,2.50],'at':{'x':'%C3%A9'}}&on_conflict=Keep");
    seed_text("DELETE\n/v1/slots/a?base=W/'6-51aa07e3-gzip'&purge=false&&");
    seed_text("GET\n/v1/admin/games/Dungeon/templates/island/versions/2/files/a/b");
    seed_text("OPTIONS\n/v1/uploads/0b0f6d0e3f0c4c579a536f0f1f7a2c11");
    seed_text("POST\n/console/lib/api.js");
}

static void write_escaped(FILE *sink, const char *text)
{
    holds(saveslot_is_text(text, strlen(text)));
    for (; *text; text++)
        fprintf(sink, "%%%02x", (unsigned char)*text);
}

/* The target that means the same, with every byte of every name and value escaped. */
static char *spelled_out(struct request *request)
{
    char *text;
    size_t size;
    FILE *sink = open_memstream(&text, &size);
    const char *const *parameter = request->parameters;
    for (const char *at = request->route->pattern; *at; at++) {
        if (*at == '{') {
            write_escaped(sink, *parameter++);
            at = strchr(at, '}');
        } else {
            fputc(*at, sink);
        }
    }
    fputs(request->query ? "?" : "", sink);
    const char *name;
    json_t *value;
    json_object_foreach (request->query, name, value) {
        write_escaped(sink, name);
        fputc('=', sink);
        write_escaped(sink, json_string_value(value));
        fputc('&', sink);
    }
    fclose(sink);
    return request_own(request, text, free);
}

static void check_round_trip(struct request *request)
{
    struct request again = {0};
    served_begin(&again, request->method, spelled_out(request));
    holds(request_ok(&again) && again.route == request->route);
    holds(request->query ? json_equal(again.query, request->query) : !again.query);
    for (size_t i = 0; i < MAX_PARAMETERS && request->parameters[i]; i++)
        holds(*request->parameters[i] && strcmp(again.parameters[i], request->parameters[i]) == 0);
    served_end(&again);
}

/* A path that passes can be joined to a folder, and stays inside it. */
static void check_names(struct request *request)
{
    const char *slot = slot_parameter(request).data;
    const char *path = file_path(request, request_parameter(request, "path"));
    if (slot && request_ok(request))
        holds(strlen(slot) <= 128 && !strpbrk(slot, "/\n\x7f") && strcmp(slot, "..") != 0);
    if (path && request_ok(request)) {
        const char *inside = request_format(request, "/%s/", path);
        holds(!strstr(inside, "/../") && !strstr(inside, "//") && !strchr(inside, '\\'));
    }
}

static void check_values(struct request *request)
{
    struct fields query = fields_of_query(request);
    struct page page = page_of_query(request, 100);
    holds(page.limit.number >= 1 && page.limit.number <= 1000);
    holds(field_int4(&query, "format", 0, INT32_MAX).number >= 0);
    field_float8(&query, "playtime", 0, 1e15);
    field_bool(&query, "permadeath");
    precondition(&query);

    const char *policy = field_choice(&query, "on_conflict", "reject keep");
    holds(!policy || strcmp(policy, "reject") == 0 || strcmp(policy, "keep") == 0);
    const char *time = field_time(&query, "played_at");
    holds(!time || (time[4] == '-' && time[10] == 'T' && time[strlen(time) - 1] == 'Z'));
    const char *meta = field_json(&query, "meta", 1024);
    holds(!meta || json_is_object(
                       request_own_json(request, json_loads(meta, JSON_DECODE_INT_AS_REAL, NULL))));
}

static void check_input(struct bytes input)
{
    struct request request = {0};
    const char *method = take_line(&input);
    served_begin(&request, method, input.data);
    holds(request.route || request.problem || request.reply.status == 204);
    if (request.route && request_ok(&request)) {
        check_round_trip(&request);
        check_names(&request);
        check_values(&request);
    }
    served_end(&request);
}

const struct target urls = {"urls", false, 3000, prepare, check_input};
