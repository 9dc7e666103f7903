/* Numbers stay exact, whatever their size and the host's locale. */
#include "client-c/src/base/json.h"
#include "tests/client/steps.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

static const char *const exact_documents[] = {
    "{\"seed\":18446744073709551615,\"tenth\":0.1,\"e\":1E+400,\"zero\":-0.000}",
    "[1,\"2\",\"\\\"3\",\"\\\\\",4,{\"5\":[-6.5e-7]}]",
    "[\"\\u0000\",\"\\u00007\",\"\\u0000\\u0000\",\"a\\u0000\",\"\\\\u00001\"]",
    "7",
};

TEST_EACH(json_comes_back_as_it_was_written, exact_documents)
{
    json_t *json = saveslot_json_parse(exact_documents[row], strlen(exact_documents[row]));
    ck_assert_str_eq(keep(saveslot_json_dump(json)), exact_documents[row]);
    json_decref(json);
}

static const char *const not_json[] = {"",      "01",    "1.",    "-",  "1e",   "+1",
                                       "[1 2]", "{1:2}", "\"a\\", ".5", "1.2.3"};

TEST_EACH(what_is_not_json_is_refused, not_json)
{
    ck_assert_ptr_null(saveslot_json_parse(not_json[row], strlen(not_json[row])));
}

TEST(any_double_reads_back_the_same)
{
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        double value = ldexp((double)random_below(&seed, 1ULL << 53) - 0x1p52,
                             (int)random_below(&seed, 2000) - 1074);
        ck_assert(saveslot_number_to_double(saveslot_number_from_double(value)) == value);
    }
    ck_assert_str_eq(saveslot_number_from_double(0.1).text, "0.1");
    ck_assert_str_eq(saveslot_number_from_double(5400).text, "5400");
}

static const struct {
    saveslot_number number;
    int64_t integer;
} integers[] = {
    {{"-9223372036854775808"}, INT64_MIN},
    {{"9007199254740993.9"}, 9007199254740993},
    {{"9007199254740993e0"}, 9007199254740993},
    {{"-9.007199254740993E+15"}, -9007199254740993},
    {{"0.000001e10"}, 10000},
    {{"199e-2"}, 1},
    {{"1e-99999999999999999999"}, 0},
    {{"0e99999999999999999999"}, 0},
    {{"1e30"}, INT64_MAX},
    {{"-0.0001e999"}, INT64_MIN},
    {{""}, 0},
};

TEST_EACH(integers_are_exact_and_saturate, integers)
{
    ck_assert_int_eq(saveslot_number_to_integer(integers[row].number), integers[row].integer);
    ck_assert_int_eq(
        saveslot_number_to_integer(saveslot_number_from_integer(integers[row].integer)),
        integers[row].integer);
}

TEST(a_decimal_comma_locale_changes_no_number)
{
    const char *folder = temp_folder();
    expect_exit(run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", textf("%s/de_DE", folder)), 0);
    setenv("LOCPATH", folder, 1);
    ck_assert(setlocale(LC_ALL, "de_DE"));
    ck_assert_str_eq(textf("%.1f", 1.5), "1,5");

    saveslot_client *client = guest_client();
    saveslot_stat_update stat = {.name = "distance", .value = saveslot_number_from_double(1.5)};
    const saveslot_version *version =
        write_slot(client, "a", .files = &(saveslot_upload){.content = {.data = ""}},
                   .file_count = 1, .playtime = saveslot_number_from_double(0.1),
                   .meta = "{\"tenth\": 0.1, \"seed\": 18446744073709551615}",
                   .updates = &(saveslot_updates){.stats = &stat, .stat_count = 1});
    ck_assert(saveslot_number_to_double(version->playtime) == 0.1);
    assert_has(version->meta, "\"tenth\":0.1");
    assert_has(version->meta, "\"seed\":18446744073709551615");
    ck_assert_str_eq(version->applied->stats[0].value.text, "1.5");
}
