/* The client's JSON reader, held to jansson's. */
#include "client-c/src/base/json.h"
#include "tests/support/support.h"

#include <string.h>

static const char sample[] =
    " {\"a\": [1, -0.5e+2, 0, true, false, null, {}, []], \"\\u00e9\\n\": \"\\ud83d\\ude00 é\\\\\","
    "\"long\": 0.0000000000000000000000000000000000000000000000000000000000000000000012345E70,"
    "\"b\": {\"c\": \"\\u20ac\\/\\t\\\"\", \"\": 100000000000000000000000}}\r\n";

TEST(it_reads_and_refuses_what_jansson_does)
{
    static const char marks[] = "\"\\{}[],:-+.eEu01d8c \n\xc3";
    uint64_t seed = 1;
    int accepted = 0;
    for (int i = 0; i < 20000; i++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (int edits = i % 4; edits > 0; edits--)
            text[random_below(&seed, sizeof text - 1)] =
                marks[random_below(&seed, sizeof marks - 1)];
        size_t size = i % 16 == 15 ? random_below(&seed, sizeof text) : sizeof text - 1;
        json_t *ours = saveslot_json_parse_reals(text, size);
        json_t *theirs = json_loadb(
            text, size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
        require(ours ? json_equal(ours, theirs) : !theirs, "%.*s", (int)size, text);
        accepted += ours != NULL;
        json_decref(ours);
        json_decref(theirs);
    }
    ck_assert_int_gt(accepted, 5000);
}

TEST(nesting_is_bounded)
{
    const char *deep = textf("%s%s", text_repeat("[", 100000), text_repeat("]", 100000));
    ck_assert_ptr_null(saveslot_json_parse(deep, strlen(deep)));
}

TEST(numbers_and_objects_can_be_had_as_they_were_written)
{
    static const char text[] = "{\"b\": { \"x\": 1.50 }, \"a\": [12345678901234567890123, \"7\"]}";
    struct saveslot_json_reading reading = {.is_strict = true, .keeps_sources = true};
    json_t *json = saveslot_json_read(&reading, text, strlen(text));
    static const char *const sources[][2] = {
        {"b", "{ \"x\": 1.50 }"}, {"b.x", "1.50"}, {"a.0", "12345678901234567890123"}, {"a.1", ""}};
    for (size_t i = 0; i < COUNT(sources); i++) {
        size_t size;
        const char *source = saveslot_json_source(&reading, json_at(json, sources[i][0]), &size);
        ck_assert_str_eq(textf("%.*s", (int)size, source ? source : ""), sources[i][1]);
    }
    saveslot_buffer_free(&reading.sources);
    json_decref(json);
}

static const char *const refusals[][2] = {
    {"{\"é\": 1,\n \"é\": 2}", "2:5 a key is repeated"},
    {"[\"\\u0000\"]", "1:9 a string holds \\u0000"},
    {"[1e-11]", "1:7 a number has too many digits"},
    {"[12345678901]", "1:13 a number has too many digits"},
    {"\xef\xbb\xbf[1,]", "1:4 a value was expected"},
    {"[1, 2, 3, 4]", "too large"},
    {"[[], []]", "too large"},
};

TEST_EACH(a_strict_reading_says_what_is_wrong_and_where, refusals)
{
    struct saveslot_json_reading reading = {
        .is_strict = true, .max_values = 4, .max_containers = 2, .max_number_digits = 10};
    ck_assert_ptr_null(saveslot_json_read(&reading, refusals[row][0], strlen(refusals[row][0])));
    ck_assert_str_eq(reading.outcome == SAVESLOT_JSON_TOO_LARGE
                         ? "too large"
                         : textf("%zu:%zu %s", reading.line, reading.column, reading.fault),
                     refusals[row][1]);
}
