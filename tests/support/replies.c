/* Reads and checks replies. */
#include "tests/support/http.h"

#include "tests/support/runner.h"

#include <stdlib.h>
#include <string.h>

const char *header(struct reply reply, const char *name)
{
    return json_string_value(json_object_get(reply.headers, name));
}

json_t *json_at(json_t *json, const char *path)
{
    for (char *rest = textf("%s", path), *step; json && (step = strsep(&rest, "."));)
        json = json_is_array(json) ? json_array_get(json, strtoul(step, NULL, 10))
                                   : json_object_get(json, step);
    return json;
}

const char *field(struct reply reply, const char *path)
{
    const json_t *value = json_at(reply.json, path);
    require(value, "%s has no %s: %d %s", reply.line, path, reply.status, reply.body.data);
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_number(value))
        return textf("%.16g", json_number_value(value));
    return keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
}

long long field_number(struct reply reply, const char *path)
{
    const json_t *value = json_at(reply.json, path);
    require(json_is_number(value), "%s: %s is %s", reply.line, path, field(reply, path));
    return (long long)json_number_value(value);
}

const char *fields(struct reply reply, const char *path, const char *name)
{
    const json_t *array = json_at(reply.json, path);
    require(json_is_array(array), "%s: %s is %s", reply.line, path, field(reply, path));
    const char *list = "";
    for (size_t i = 0; i < json_array_size(array); i++)
        list = textf("%s%s%s", list, i ? "," : "", field(reply, textf("%s.%zu.%s", path, i, name)));
    return list;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON that a test spells out */
static bool includes(const json_t *actual, json_t *wanted)
{
    const char *key;
    size_t index;
    json_t *value;
    bool matches = actual && json_typeof(actual) == json_typeof(wanted) &&
                   json_array_size(actual) == json_array_size(wanted);
    json_object_foreach (wanted, key, value)
        matches = matches && includes(json_object_get(actual, key), value);
    json_array_foreach (wanted, index, value)
        matches = matches && includes(json_array_get(actual, index), value);
    return json_is_object(wanted) || json_is_array(wanted) ? matches : json_equal(actual, wanted);
}

struct reply expect_at(const char *file, int line, struct reply reply, int status, const char *json)
{
    json_t *wanted = NULL;
    if (json) {
        wanted = json_loads(text_replace(json, "'", "\""), JSON_DECODE_INT_AS_REAL, NULL);
        if (!wanted)
            fail_at(file, line, "the test's own JSON is faulty: %s", json);
    }
    if (reply.status != status || (wanted && !includes(reply.json, wanted)))
        fail_at(file, line, "%.200s\n  wanted %d %.600s\n  got    %d %.1500s", reply.line, status,
                json ? json : "", reply.status, reply.json ? reply.body.data : "");
    json_decref(wanted);
    return reply;
}

struct reply expect_body_at(const char *file, int line, struct reply reply, int status,
                            struct bytes body)
{
    expect_at(file, line, reply, status, NULL);
    if (!bytes_equal(reply.body, body))
        fail_at(file, line, "%.200s\n  wanted %zu bytes: %.40s\n  got    %zu bytes: %.40s",
                reply.line, body.size, body.data, reply.body.size, reply.body.data);
    return reply;
}
