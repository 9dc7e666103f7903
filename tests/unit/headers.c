/* The syntax of request headers. */
#include "server/http/headers.h"
#include "tests/support/support.h"

#include <string.h>

TEST(tags_are_read_through_whatever_a_proxy_added)
{
    struct tags tags;
    ck_assert(header_tags("W/\"1-a-gzip\" ,2-b,\t\"3-c.4-d\"", &tags));
    ck_assert_uint_eq(tags.count, 3);
    ck_assert(tags_include(&tags, "1-a") && tags_include(&tags, "2-b"));
    ck_assert(tags_include(&tags, "3-c.4-d") && !tags_include(&tags, "3-c"));
}

TEST(a_list_of_tags_is_refused_whole_rather_than_cut)
{
    struct tags tags;
    ck_assert(header_tags(text_repeat("a,", MAX_TAGS), &tags));
    ck_assert(header_tags(text_repeat("a", MAX_TAG_BYTES), &tags));
    const char *faulty[] = {"", " , ", "\"é\"", text_repeat("a,", MAX_TAGS + 1),
                            text_repeat("a", MAX_TAG_BYTES + 1)};
    for (size_t i = 0; i < COUNT(faulty); i++)
        ck_assert_msg(!header_tags(faulty[i], &tags), "accepted %s", faulty[i]);
}

static const struct {
    const char *value;
    uint64_t total;
    enum range_status status;
    uint64_t offset, size;
} ranges[] = {
    {"bytes=0-9", 10, RANGE_OK, 0, 10},
    {"BYTES=9-", 10, RANGE_OK, 9, 1},
    {"bytes=-3", 10, RANGE_OK, 7, 3},
    {"bytes=2-9223372036854775807", 10, RANGE_OK, 2, 8},
    {"bytes=10-", 10, .status = RANGE_UNSATISFIABLE},
    {"bytes=-0", 10, .status = RANGE_UNSATISFIABLE},
    {"bytes=0-", 0, .status = RANGE_UNSATISFIABLE},
    {"bytes=-", 10, .status = RANGE_IGNORED},
    {"bytes=--1", 10, .status = RANGE_IGNORED},
    {"bytes=+1-2", 10, .status = RANGE_IGNORED},
    {"bytes=1", 10, .status = RANGE_IGNORED},
};

TEST_EACH(a_range_is_read_as_rfc_9110_says, ranges)
{
    uint64_t offset, size;
    ck_assert_int_eq(header_range(ranges[row].value, ranges[row].total, &offset, &size),
                     ranges[row].status);
    if (ranges[row].status == RANGE_OK)
        ck_assert(offset == ranges[row].offset && size == ranges[row].size);
}

TEST(a_coding_is_accepted_by_its_whole_name_unless_its_weight_is_zero)
{
    ck_assert(header_accepts("gzip;q=0, ZSTD ; q=0.001", "zstd"));
    ck_assert(header_accepts("zstd,gzip;q=0", "zstd"));
    ck_assert(!header_accepts("zstd; q=0.000", "zstd"));
    ck_assert(!header_accepts("zstd2, xzstd", "zstd"));
    ck_assert(!header_accepts(NULL, "zstd"));
}

TEST(a_type_and_its_parameters_are_matched_by_whole_names)
{
    const char *value = "Form-Data ; filename=\"a; name=b\"; last=\"\"";
    char found[8];
    ck_assert(header_is_type(value, "form-data") && !header_is_type(value, "form"));
    ck_assert(header_parameter(value, "last", found, sizeof found));
    ck_assert_str_eq(found, "");
    ck_assert(
        header_parameter("a; filename=\"; name=b\"; NAME=1234567", "name", found, sizeof found));
    ck_assert_str_eq(found, "1234567");
    ck_assert(!header_parameter("a; name=12345678", "name", found, sizeof found));
}

TEST(no_mix_of_header_syntax_is_read_past_its_end)
{
    static const char *const pieces[] = {"\"",    "\\", ",", ";", "=",      " ",    "-",   "W/",
                                         "-gzip", "q",  "0", "9", "bytes=", "name", "zstd"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        const char *value = "";
        while (random_below(&seed, 6))
            value = textf("%s%s", value, pieces[random_below(&seed, COUNT(pieces))]);
        struct tags tags;
        uint64_t offset, size;
        char found[4];
        require(!header_tags(value, &tags) || tags.count - 1 < MAX_TAGS, "tags of %s", value);
        require(header_range(value, 50, &offset, &size) != RANGE_OK ||
                    (size && offset + size <= 50),
                "range of %s", value);
        require(!header_accepts(value, "zstd") || strstr(value, "zstd"), "coding of %s", value);
        require(!header_parameter(value, "name", found, sizeof found) ||
                    strlen(found) < sizeof found,
                "parameter of %s", value);
    }
}
