/* saveslot_fields.h. */
#include "saveslot_fields.h"
#include "tests/allocations/trials.h"

struct item {
    char name[80];
    double weight;
};

struct hero {
    uint64_t seed;
    struct item bag[3], pet;
    int bag_count;
};

static const saveslot_field item_fields[] = {
    SAVESLOT_FIELD(struct item, name, SAVESLOT_TEXT("stick")),
    SAVESLOT_FIELD(struct item, weight, SAVESLOT_REAL(1)),
    SAVESLOT_END,
};

static bool export_pet(const void *hero, saveslot_records *records, void *user)
{
    (void)user;
    return saveslot_records_add(records, item_fields, &((const struct hero *)hero)->pet);
}

static bool load_pet(void *hero, saveslot_records *records, void *user)
{
    (void)user;
    return saveslot_records_get(records, 0, item_fields, &((struct hero *)hero)->pet);
}

static const saveslot_field hero_fields[] = {
    SAVESLOT_FIELD(struct hero, seed, SAVESLOT_UINT(0)),
    SAVESLOT_LIST(struct hero, bag, bag_count, SAVESLOT_STRUCT(item_fields)),
    SAVESLOT_CUSTOM("pet", export_pet, load_pet),
    SAVESLOT_END,
};

TEST(writing_and_reading_a_struct)
{
    /* jansson 2.14's own parser overruns its buffer if that can't grow for a closing quote. */
    const struct hero hero = {
        UINT64_MAX, {{"a name that ends at the 32nd b", 0.1}, {"cut \xc3", 2}}, {"cat", 4}, 2};
    char *easy;
    must(saveslot_fields_write(hero_fields, &hero, NULL, &easy, NULL));
    keep(easy);
    while (next_trial()) {
        char *json, *again;
        call_and_retry(saveslot_fields_write(hero_fields, &hero, NULL, &json, NULL));
        ck_assert_str_eq(json, easy);
        struct hero read = {.seed = 7};
        if (!survives(saveslot_fields_read(hero_fields, &read, NULL, json, strlen(json), NULL),
                      SAVESLOT_OK)) {
            ck_assert_uint_eq(read.seed, 7);
        } else {
            must(saveslot_fields_write(hero_fields, &read, NULL, &again, NULL));
            ck_assert_str_eq(again, easy);
            saveslot_free(again);
        }
        saveslot_free(json);
    }
}

TEST(reading_a_number_of_many_digits)
{
    const char *json = textf("{\"weight\": 2.5%s}", text_repeat("0", 60));
    while (next_trial()) {
        struct item item;
        call_and_retry(saveslot_fields_read(item_fields, &item, NULL, json, strlen(json), NULL));
        ck_assert(item.weight == 2.5);
    }
}
