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
