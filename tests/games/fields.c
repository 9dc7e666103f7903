/* saveslot_fields.h. It needs no server, so it also runs on Windows. */
#include "saveslot_fields.h"
#include "tests/support/data.h"
#include "tests/support/runner.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct item {
    char name[8];
    uint8_t count;
};

struct hero {
    bool awake;
    int8_t luck;
    int64_t gold;
    uint64_t seed;
    float speed;
    double time;
    struct item hand, bag[2];
    int bag_count;
    int16_t scores[2];
    int unsaved;
};

static const saveslot_field item_fields[] = {
    SAVESLOT_FIELD(struct item, name, SAVESLOT_TEXT("stick")),
    SAVESLOT_FIELD_AS("n", struct item, count, SAVESLOT_UINT(1)),
    SAVESLOT_END,
};

static const saveslot_field hero_fields[] = {
    SAVESLOT_FIELD(struct hero, awake, SAVESLOT_BOOL(true)),
    SAVESLOT_FIELD(struct hero, luck, SAVESLOT_INT(-3)),
    SAVESLOT_FIELD(struct hero, gold, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct hero, seed, SAVESLOT_UINT(0)),
    SAVESLOT_FIELD(struct hero, speed, SAVESLOT_REAL(0.1)),
    SAVESLOT_FIELD(struct hero, time, SAVESLOT_REAL(0)),
    SAVESLOT_FIELD(struct hero, hand, SAVESLOT_STRUCT(item_fields)),
    SAVESLOT_LIST(struct hero, bag, bag_count, SAVESLOT_STRUCT(item_fields)),
    SAVESLOT_ARRAY(struct hero, scores, SAVESLOT_INT(-1)),
    SAVESLOT_END,
};

static const char *written(const saveslot_field *fields, const void *object)
{
    char *json;
    saveslot_fields_problem problem;
    require(!saveslot_fields_write(fields, object, NULL, &json, &problem), "%s", problem.detail);
    const char *copy = textf("%s", json);
    saveslot_free(json);
    return copy;
}

static struct hero hero_from(const char *json)
{
    struct hero hero = {.bag_count = 2, .unsaved = 7};
    saveslot_fields_problem problem;
    require(!saveslot_fields_read(hero_fields, &hero, NULL, json, strlen(json), &problem), "%s",
            problem.detail);
    ck_assert_int_eq(hero.unsaved, 7);
    return hero;
}

TEST(what_an_old_save_lacks_gets_its_default_and_what_the_game_dropped_is_ignored)
{
    struct hero hero = hero_from("\xef\xbb\xbf {\"mana\": [1], \"gold\": 3.0, \"seed\": 1e3,\r\n"
                                 "\"luck\": null, \"bag\": [{\"n\": 2}], \"scores\": [5]}\r\n");
    ck_assert_str_eq(written(hero_fields, &hero),
                     "{\"awake\":true,\"luck\":-3,\"gold\":3,\"seed\":1000,\"speed\":0.1,"
                     "\"time\":0,\"hand\":{\"name\":\"stick\",\"n\":1},"
                     "\"bag\":[{\"name\":\"stick\",\"n\":2}],\"scores\":[5,-1]}");
    ck_assert_int_eq(hero_from("{}").bag_count, 0);
}

static void expect_round_trip(struct hero hero)
{
    struct hero back = hero_from(written(hero_fields, &hero));
    ck_assert(back.luck == hero.luck && back.gold == hero.gold && back.seed == hero.seed);
    ck_assert(isnan(hero.speed) ? isnan(back.speed) : back.speed == hero.speed);
    ck_assert(isnan(hero.time) ? isnan(back.time) : back.time == hero.time);
    ck_assert_str_eq(back.hand.name, hero.hand.name);
}

TEST(any_number_and_any_text_comes_back_exactly)
{
    expect_round_trip((struct hero){.luck = INT8_MIN, .gold = INT64_MIN, .seed = UINT64_MAX});
    expect_round_trip((struct hero){.luck = INT8_MAX, .gold = INT64_MAX, .hand = {"世界\"", 0}});
    expect_round_trip((struct hero){.speed = FLT_MAX, .time = DBL_MAX, .hand = {"nan", 0}});
    expect_round_trip((struct hero){.speed = -INFINITY, .time = INFINITY, .hand = {"12", 0}});
    expect_round_trip((struct hero){.speed = NAN, .time = NAN, .hand = {"cut \xe4\xb8", 0}});
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct hero hero;
        memcpy(&hero, random_bytes(seed, sizeof hero).data, sizeof hero);
        hero.awake = true;
        hero.bag_count = 0;
        hero.hand.name[7] = 0;
        expect_round_trip(hero);
    }
}

static const char *const misfits[][2] = {
    {"\"luck\":128", "luck: 128 does not fit a signed integer of 8 bits."},
    {"\"luck\":-129", "luck: -129 does not fit a signed integer of 8 bits."},
    {"\"luck\":1.5", "luck: 1.5 does not fit a signed integer of 8 bits."},
    {"\"luck\":1e-3", "luck: 1e-3 does not fit a signed integer of 8 bits."},
    {"\"seed\":-1", "seed: -1 does not fit an unsigned integer of 64 bits."},
    {"\"seed\":18446744073709551616",
     "seed: 18446744073709551616 does not fit an unsigned integer of 64 bits."},
    {"\"seed\":\"1\"", "seed: expected a number."},
    {"\"awake\":1", "awake: expected true or false."},
    {"\"speed\":1e39", "speed: 1e39 is too large."},
    {"\"time\":\"soon\"", "time: expected a number."},
    {"\"hand\":[]", "hand: expected an object."},
    {"\"hand\":{\"name\":5}", "hand.name: expected text."},
    {"\"hand\":{\"name\":\"a\\u0000b\"}", "hand.name: expected text."},
    {"\"hand\":{\"name\":{\"hex\":\"abc\"}}", "hand.name: expected text."},
    {"\"bag\":[{},{\"name\":\"12345678\"}]", "bag[1].name: 8 bytes of text, where 7 fit."},
    {"\"bag\":[{},{},{}]", "bag: 3 items are more than it holds."},
    {"\"scores\":7", "scores: expected an array."},
    {"\"scores\":[", "Save: not JSON, or cut short."},
};

TEST_EACH(a_save_that_does_not_fit_is_named_and_changes_nothing, misfits)
{
    const char *json = textf("{\"gold\":1,%s}", misfits[row][0]);
    struct hero hero = {.gold = 99};
    const char *before = written(hero_fields, &hero);
    saveslot_fields_problem problem;
    ck_assert_int_eq(saveslot_fields_read(hero_fields, &hero, NULL, json, strlen(json), &problem),
                     row == COUNT(misfits) - 1 ? SAVESLOT_DAMAGED : SAVESLOT_INCOMPATIBLE);
    ck_assert_str_eq(problem.detail, misfits[row][1]);
    ck_assert_str_eq(written(hero_fields, &hero), before);
}

static void expect_unwritable(const saveslot_field *fields, const void *object, const char *cause)
{
    char *json;
    saveslot_fields_problem problem;
    ck_assert(saveslot_fields_write(fields, object, NULL, &json, &problem) == SAVESLOT_INVALID);
    require(!json && strstr(problem.detail, cause), "%s", problem.detail);
}

TEST(a_save_that_could_not_be_read_back_is_never_written)
{
    expect_unwritable(hero_fields, &(struct hero){.bag_count = -1}, "bag: its count");
    expect_unwritable(hero_fields, &(struct hero){.hand = {"12345678", 0}}, "hand.name: the text");
    const saveslot_field wrong[] = {SAVESLOT_FIELD(struct hero, luck, SAVESLOT_REAL(0)),
                                    SAVESLOT_END};
    expect_unwritable(wrong, &(struct hero){0}, "luck: the table's row");
    const saveslot_field twice[] = {hero_fields[0], hero_fields[0], SAVESLOT_END};
    expect_unwritable(twice, &(struct hero){0}, "twice");
}

/* A chest owns any number of items on the heap, and perhaps another chest. */
struct chest {
    bool has_inner;
    struct item *items;
    size_t count;
    struct chest *inner;
};

static const saveslot_field chest_fields[4];

static bool export_items(const void *object, saveslot_records *records, void *user)
{
    const struct chest *chest = object;
    for (size_t i = 0; i < chest->count; i++)
        saveslot_records_add(records, item_fields, &chest->items[i]);
    return !user;
}

static bool load_items(void *object, saveslot_records *records, void *user)
{
    struct chest *chest = object;
    chest->count = saveslot_records_count(records);
    chest->items = (void *)bytes_new(chest->count * sizeof *chest->items).data;
    for (size_t i = 0; i < chest->count; i++)
        saveslot_records_get(records, i, item_fields, &chest->items[i]);
    return !user;
}

static bool export_inner(const void *object, saveslot_records *records, void *user)
{
    const struct chest *chest = object;
    (void)user;
    return !chest->has_inner || saveslot_records_add(records, chest_fields, chest->inner);
}

static bool load_inner(void *object, saveslot_records *records, void *user)
{
    struct chest *chest = object;
    (void)user;
    chest->inner = (void *)bytes_new(sizeof *chest).data;
    return !chest->has_inner || saveslot_records_get(records, 0, chest_fields, chest->inner);
}

static const saveslot_field chest_fields[] = {
    SAVESLOT_FIELD(struct chest, has_inner, SAVESLOT_BOOL(false)),
    SAVESLOT_CUSTOM("items", export_items, load_items),
    SAVESLOT_CUSTOM("inner", export_inner, load_inner),
    SAVESLOT_END,
};

TEST(the_games_callbacks_save_what_a_table_cannot_reach)
{
    struct chest inner = {.items = (struct item[]){{"key", 1}, {"gem", 9}}, .count = 2}, back;
    const char *json = written(chest_fields, &(struct chest){.has_inner = true, .inner = &inner});
    ck_assert(!saveslot_fields_read(chest_fields, &back, NULL, json, strlen(json), NULL));
    ck_assert(back.count == 0 && back.inner->count == 2 && back.inner->items[1].count == 9);

    saveslot_fields_problem problem;
    ck_assert(saveslot_fields_read(chest_fields, &back, &back, "{}", 2, &problem) ==
              SAVESLOT_CANCELLED);
    ck_assert_str_eq(problem.detail, "items: the game's load callback failed.");
    json = text_replace(json, "9", "256");
    ck_assert(saveslot_fields_read(chest_fields, &back, NULL, json, strlen(json), &problem) ==
              SAVESLOT_INCOMPATIBLE);
    ck_assert(strstr(problem.detail, "inner[0].items[1].n: 256"));

    inner.has_inner = true;
    inner.inner = &inner;
    expect_unwritable(chest_fields, &inner, "nested");
}
