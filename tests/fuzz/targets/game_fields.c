/*
 * The client's exact JSON, and the reading of a save into a game's struct. The input is the save.
 */
#include "client-c/src/base/json.h"
#include "saveslot_fields.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

struct item {
    uint8_t count;
    float weight;
};

struct hero {
    char name[8];
    bool alive;
    int8_t mood;
    int64_t gold;
    uint64_t seed;
    double x;
    int16_t flags[3];
    struct item bag[4];
    uint8_t bag_count;
};

static const saveslot_field item_fields[] = {
    SAVESLOT_FIELD(struct item, count, SAVESLOT_UINT(1)),
    SAVESLOT_FIELD(struct item, weight, SAVESLOT_REAL(0.1)), SAVESLOT_END};

static const saveslot_field hero_fields[] = {
    SAVESLOT_FIELD(struct hero, name, SAVESLOT_TEXT("Nobody")),
    SAVESLOT_FIELD(struct hero, alive, SAVESLOT_BOOL(true)),
    SAVESLOT_FIELD(struct hero, mood, SAVESLOT_INT(-1)),
    SAVESLOT_FIELD(struct hero, gold, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct hero, seed, SAVESLOT_UINT(0)),
    SAVESLOT_FIELD(struct hero, x, SAVESLOT_REAL(0)),
    SAVESLOT_ARRAY(struct hero, flags, SAVESLOT_INT(0)),
    SAVESLOT_LIST(struct hero, bag, bag_count, SAVESLOT_STRUCT(item_fields)),
    SAVESLOT_END};

static void prepare(void)
{
    seed_text("{'name':'Zo\\u00eb','alive':false,'mood':-128,'flags':[1,-2e1,3.00]}");
    seed_text("{'gold':-9223372036854775808,'seed':18446744073709551615}");
    seed_text("{'x':-1.25e-3}");
    seed_text("12.5E+3");
    seed_text("[ '\\ud83d\\ude00\\u20ac\\/\\n\\'\xe4\xbf\x9d' , {'\\u0041':true,'A':{}} ]\r\n");
    seed_text("{'x':-1.00000000000000000000000000000000000000000000000001e999}");
    seed_text("{'gold':4.2e1,'x':0.30000000000000004}");
    seed_text("\xef\xbb\xbf {'name':{'hex':'c3'},'x':'-inf','other':['\\u0000','\\u00001',null]}");
    seed_text("{'bag':[{'count':255,'weight':3.4e38},{'weight':'nan'},{}]}");
}

/* It takes the text that jansson takes, and writes it out with the same meaning. */
static json_t *check_json(struct bytes input)
{
    static const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    size_t mark = strncmp(input.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *plain = json_loadb(input.data + mark, input.size - mark, flags, &error);
    json_t *exact = saveslot_json_parse(input.data, input.size);
    char *text = saveslot_json_dump(exact);
    json_t *rounded = saveslot_json_parse_reals(input.data, input.size);
    /* jansson has limits on a number's size and on depth, and skips a NUL after a number. */
    enum json_error_code fault = plain ? json_error_unknown : json_error_code(&error);
    if (strlen(input.data) < input.size)
        holds(!exact);
    else if (fault != json_error_numeric_overflow && fault != json_error_stack_overflow)
        holds(!plain == !exact && !plain == !rounded);
    if (json_is_real(plain) && rounded)
        holds(json_equal(plain, rounded));
    json_decref(rounded);
    if (exact) {
        json_t *plain_again = json_loads(text, flags, NULL);
        json_t *exact_again = saveslot_json_parse(text, strlen(text));
        holds(json_equal(exact, exact_again) && (!plain || json_equal(plain, plain_again)));
        json_decref(plain_again);
        json_decref(exact_again);
    }
    free(text);
    json_decref(plain);
    return exact;
}

/* A number that was read has the value that the C library gives its digits. */
static void check_number(const json_t *save, const char *name, double read)
{
    const json_t *value = json_object_get(save, name);
    if (!*saveslot_json_as_number(value).text)
        return;
    char *digits = saveslot_json_dump(value);
    holds(read == strtod(digits, NULL));
    holds(saveslot_number_to_double(saveslot_number_from_double(read)) == read);
    free(digits);
}

static char *written(const struct hero *hero)
{
    char *json;
    holds(saveslot_fields_write(hero_fields, hero, NULL, &json, NULL) == SAVESLOT_OK);
    return json;
}

static void check_input(struct bytes input)
{
    json_t *save = check_json(input);
    struct hero hero = {.name = "Before", .gold = 7, .bag_count = 2}, reloaded = {0};
    char *before = written(&hero);
    saveslot_fields_problem problem;
    saveslot_status status =
        saveslot_fields_read(hero_fields, &hero, NULL, input.data, input.size, &problem);
    char *after = written(&hero);
    if (status == SAVESLOT_OK) {
        check_number(save, "x", hero.x);
        check_number(save, "gold", (double)hero.gold);
        check_number(save, "seed", (double)hero.seed);
        check_number(save, "mood", hero.mood);
        holds(saveslot_fields_read(hero_fields, &reloaded, NULL, after, strlen(after), NULL) ==
              SAVESLOT_OK);
        char *again = written(&reloaded);
        holds(strcmp(after, again) == 0 && (reloaded.x == hero.x || isnan(hero.x)));
        saveslot_free(again);
    } else {
        holds(status == (save ? SAVESLOT_INCOMPATIBLE : SAVESLOT_DAMAGED) && *problem.detail);
        holds(strcmp(before, after) == 0);
    }
    saveslot_free(before);
    saveslot_free(after);
    json_decref(save);
}

const struct target game_fields = {"game_fields", false, 3000, prepare, check_input};
