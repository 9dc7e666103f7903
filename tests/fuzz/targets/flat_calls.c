/* The flat interface, on a store with no server. The input is a call's name, its JSON and bytes. */
#include "saveslot_flat.h"
#include "tests/fuzz/fuzz.h"

#include <jansson.h>

static int32_t store;

static void close_store(void)
{
    saveslot_flat_close(store);
}

static void prepare(void)
{
    const char *options = textf("{\"folder\": \"%s\", \"no_threads\": true}", temp_folder());
    store = saveslot_flat_new();
    require(saveslot_flat_call(store, "open", options, (uint32_t)strlen(options), NULL, 0) == 0,
            "%s", saveslot_flat_reply(store));
    atexit(close_store);

    seed_text(
        "save\n{'slot':'a','label':'L','meta':{'n':[1e3]},'playtime':1.5,'queued':true}\nabc");
    seed_text(
        "save\n{'slot':'a','replace':true,'files':[{'path':'x/y','size':1},{'size':2}]}\nabc");
    seed_text("save\n{'slot':'b','permadeath':true,'new_game':true,'continues':1}\n");
    seed_text("load\n{'slot':'a'}\n");
    seed_text("peek\n{'id':2}\n");
    seed_text("describe\n{'slot':'b'}\n");
    seed_text("delete\n{'slot':'a'}\n");
    seed_text("sides\n{'slot':'a'}\n");
    seed_text("choose\n{'id':1}\n");
    seed_text("update_stat\n{'name':'gold','scope':'s','operation':'max','value':-2.5}\n");
    seed_text("stat\n{'name':'gold','scope':null}\n");
    seed_text("unlock\n{'name':'boss'}\n");
    seed_text("is_unlocked\n{'name':'boss'}\n");
    seed_text("note\n{'journal':'j','entry':'e','state':'seen'}\n");
    seed_text("entry\n{'journal':'j','entry':'e'}\n");
    seed_text("set_setting\n{'name':'keys','value':['w',1],'this_device':true}\n");
    seed_text("setting\n{'name':'keys'}\n");
    seed_text("open\n{'folder':'x','format':1,'on_conflict':'playtime'}\n");
    seed_text("leaderboard\n{'name':'top','around_me':true,'limit':10,'timeout_ms':5}\n");
    seed_text("leaderboard\n{'name':'a','friends':{'provider':'steam','subjects':['7','8']}}\n");
    seed_text("sign_in\n{'username':'u','password':'p','guest_data':'merge'}\n");
    seed_text("restore\n{'slot':'a','version':'1'}\n");
}

/* Every reply is an object with a status, and has the bytes of each file that it lists. */
static json_t *sound_reply(void)
{
    json_error_t error;
    json_t *reply = json_loadb(saveslot_flat_reply(store), saveslot_flat_reply_size(store),
                               JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    enum json_error_code fault = reply ? json_error_unknown : json_error_code(&error);
    if (fault == json_error_numeric_overflow || fault == json_error_null_byte_in_key)
        return NULL; /* the game's own meta or setting, which is too much for jansson */
    holds(json_is_string(json_object_get(reply, "status")));
    size_t count = json_array_size(json_object_get(reply, "files"));
    for (uint32_t i = 0; i <= count; i++)
        holds((saveslot_flat_file(store, i) != NULL) == (i < count));
    return reply;
}

static void check_input(struct bytes input)
{
    const char *name = take_line(&input), *json = take_line(&input);
    uint32_t json_size = (uint32_t)strlen(json);
    int32_t status =
        saveslot_flat_call(store, name, json, json_size, input.data, (uint32_t)input.size);
    holds(status != SAVESLOT_NO_MEMORY && status != SAVESLOT_DAMAGED &&
          status != SAVESLOT_FILE_ERROR);
    json_decref(sound_reply());

    int32_t id = saveslot_flat_begin(store, name, json, json_size), endings = 0;
    json_decref(sound_reply());
    saveslot_flat_step(store, 0);
    while (saveslot_flat_poll(store)) {
        json_t *event = sound_reply();
        endings += json_object_get(event, "call") != NULL;
        json_decref(event);
    }
    holds(endings == (id != 0));
}

const struct target flat_calls = {"flat_calls", false, 1000, prepare, check_input};
