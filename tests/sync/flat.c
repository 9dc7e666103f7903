/* saveslot_flat.h, as a binding uses it. In JSON here, ' stands for ". */
#include "saveslot_flat.h"
#include "tests/sync/devices.h"

static struct reply reply_of(int32_t handle, const char *name)
{
    struct bytes body = bytes_copy(saveslot_flat_reply(handle), saveslot_flat_reply_size(handle));
    json_t *json = keep(json_loads(body.data, JSON_DECODE_INT_AS_REAL, NULL));
    require(json, "not JSON: %s", body.data);
    return (struct reply){.line = name, .body = body, .json = json};
}

/* The reply's `status` is the saveslot_status. */
static struct reply flat_with(int32_t handle, const char *name, const char *json, const char *bytes)
{
    json = text_replace(json, "'", "\"");
    int32_t status = saveslot_flat_call(handle, name, json, (uint32_t)strlen(json), bytes,
                                        (uint32_t)strlen(bytes));
    struct reply reply = reply_of(handle, name);
    reply.status = status;
    ck_assert_str_eq(field(reply, "status"), saveslot_status_name((saveslot_status)status));
    return reply;
}

#define flat(handle, name, json) flat_with(handle, name, json, "")
#define expect_ok(reply, json) expect_json(reply, SAVESLOT_OK, json)

/* Takes events until one of this type. */
static struct reply await_event(int32_t handle, const char *type)
{
    eventually(saveslot_flat_poll(handle) &&
               strcmp(field(reply_of(handle, type), "event"), type) == 0);
    return reply_of(handle, type);
}

static struct reply network(int32_t handle, const char *name, const char *json)
{
    json = text_replace(json, "'", "\"");
    int32_t id = saveslot_flat_begin(handle, name, json, (uint32_t)strlen(json));
    require(id > 0, "%s", saveslot_flat_reply(handle));
    return expect_ok(await_event(handle, "finished"),
                     textf("{'call': %d, 'name': '%s'}", id, name));
}

static int32_t open_flat(const char *folder, const char *more)
{
    int32_t handle = saveslot_flat_new();
    expect(flat(handle, "open", textf("{'folder': '%s' %s}", folder, more)), SAVESLOT_OK);
    return handle;
}

static int32_t open_online(const char *game)
{
    return open_flat(temp_folder(),
                     textf(", 'server': '%s', 'game': '%s'", shared_server()->url, game));
}

static const char *loaded(int32_t handle, const char *slot)
{
    struct reply reply = expect(flat(handle, "load", textf("{'slot': '%s'}", slot)), SAVESLOT_OK);
    return textf(
        "%s", (const char *)saveslot_flat_file(handle, (uint32_t)field_number(reply, "main_file")));
}

static void pair(int32_t first, int32_t second)
{
    const char *code = field(network(first, "pairing_code", ""), "result.pairing_code");
    expect_ok(
        network(second, "sign_in", textf("{'pairing_code': '%s', 'guest_data': 'Merge'}", code)),
        "{'status': 'ok'}");
}

TEST(a_save_of_several_files_comes_back_with_its_fields)
{
    ck_assert_int_eq(saveslot_flat_version(), SAVESLOT_FLAT_VERSION);
    int32_t store = open_flat(temp_folder(), "");
    expect_json(flat(store, "load", "{'slot': 'a'}"), SAVESLOT_NO_SAVE, "{'code': 'no_save'}");
    expect(flat_with(store, "save",
                     "{'slot': 'a', 'label': 'Zo\\u00eb', 'playtime': 0.5, 'progress': null,"
                     " 'meta': {'seed': 9007199254740993},"
                     " 'files': [{'path': 'save', 'size': 5.0}, {'path': 'cover', 'size': 3}]}",
                     "worldpng"),
           SAVESLOT_OK);
    expect_ok(
        flat(store, "load", "{'slot': 'a'}"),
        "{'files': [{'path': 'cover', 'size': 3}, {'path': 'save', 'size': 5}],"
        " 'main_file': 1, 'recovery': 'intact',"
        " 'info': {'label': 'Zo\\u00eb', 'playtime': 0.5, 'meta': {'seed': 9007199254740993}}}");
    ck_assert_ptr_nonnull(strstr(saveslot_flat_reply(store), "9007199254740993"));
    ck_assert_str_eq(saveslot_flat_file(store, 0), "png");
    ck_assert_str_eq(saveslot_flat_file(store, 1), "world");
    ck_assert_uint_eq(saveslot_flat_file_size(store, 1), 5);
    ck_assert_ptr_null(saveslot_flat_file(store, 2));

    expect_ok(flat(store, "list", ""), "{'slots': [{'slot': 'a', 'size': 8, 'rev': null}]}");
    ck_assert_ptr_null(saveslot_flat_file(store, 0));
    const char *id = field(flat(store, "describe", "{'slot': 'a'}"), "info.id");
    expect_ok(flat(store, "peek", textf("{'id': %s}", id)), "{'main_file': 1}");
    expect(flat(store, "delete", "{'slot': 'a'}"), SAVESLOT_OK);
    expect_ok(flat(store, "list", "{}"), "{'slots': []}");
    saveslot_flat_close(store);
}

TEST(a_plain_save_with_nothing_loaded_replaces_this_devices_own_and_keeps_anothers)
{
    const char *folder = temp_folder(), *server = textf(", 'server': '%s'", shared_server()->url);
    int32_t pc = open_flat(folder, server), deck = open_online("default");
    expect(flat_with(pc, "save", "{'slot': 'auto'}", "first launch"), SAVESLOT_OK);
    pc = open_flat(folder, server);
    expect(flat_with(pc, "save", "{'slot': 'auto'}", "second launch"), SAVESLOT_OK);
    expect(flat_with(pc, "save", "{'slot': 'auto', 'new_game': true}", "new"), SAVESLOT_CONFLICT);
    network(pc, "flush", "");
    expect_ok(network(pc, "history", "{'slot': 'auto'}"),
              "{'result': {'versions': [{'size': 13, 'conflict': false}, {'size': 12}]}}");

    pair(pc, deck);
    expect_ok(network(deck, "fetch", "{'slot': 'auto'}"), "{'status': 'ok'}");
    expect_ok(flat(deck, "transfer", ""), "{'transfer': null}");
    expect(flat_with(deck, "save", "{'slot': 'auto'}", "the Deck's"), SAVESLOT_OK);
    expect_ok(await_event(deck, "conflict"), "{'name': 'auto'}");
    saveslot_flat_close(pc);
    saveslot_flat_close(deck);
}

TEST(an_old_format_is_given_only_to_a_binding_that_will_upgrade_it)
{
    const char *folder = temp_folder();
    expect(flat_with(open_flat(folder, ", 'format': 1"), "save", "{'slot': 'a'}", "old"), 0);
    expect(flat(open_flat(folder, ", 'format': 3"), "load", "{'slot': 'a'}"),
           SAVESLOT_INCOMPATIBLE);
    int32_t store = open_flat(folder, ", 'format': 3, 'keep_old_formats': true");
    expect_ok(flat(store, "load", "{'slot': 'a'}"), "{'info': {'format': 1}}");
    saveslot_flat_close(store);
}

TEST(progress_reads_back_at_once)
{
    int32_t store = open_flat(temp_folder(), "");
    expect(flat(store, "update_stat", "{'name': 'gold', 'value': 2.5}"), SAVESLOT_OK);
    expect(flat(store, "update_stat", "{'name': 'gold', 'operation': 'max', 'value': 1}"), 0);
    expect_ok(flat(store, "stat", "{'name': 'gold'}"), "{'value': 2.5}");
    expect(flat(store, "unlock", "{'name': 'boss'}"), SAVESLOT_OK);
    expect_ok(flat(store, "is_unlocked", "{'name': 'boss'}"), "{'value': true}");
    expect(flat(store, "note", "{'journal': 'j', 'entry': 'e', 'state': 'seen'}"), SAVESLOT_OK);
    expect_ok(flat(store, "entry", "{'journal': 'j', 'entry': 'e'}"), "{'value': 'seen'}");
    expect(flat(store, "set_setting", "{'name': 'keys', 'value': ['w', 1]}"), SAVESLOT_OK);
    expect_ok(flat(store, "setting", "{'name': 'keys'}"), "{'value': ['w', 1]}");
    expect_ok(flat(store, "setting", "{'name': 'other'}"), "{'value': null}");
    expect(flat(store, "persist", ""), SAVESLOT_OK);
    expect_ok(flat(store, "state", ""), "{'state': {'online': false, 'pending_saves': 0}}");
    saveslot_flat_close(store);
}

static const struct {
    const char *name, *json, *says;
} slips[] = {
    {"sav", "{}", "no local call \"sav\""},
    {"save", "{'slot': 'a', 'lable': 'x'}", "takes no \"lable\""},
    {"save", "{'slot': 7}", "\"slot\" must be text"},
    {"save", "{'slot': 'a\\u0000b'}", "no NUL"},
    {"save", "[]", "takes a JSON object"},
    {"save", "{'slot': ", "takes a JSON object"},
    {"save", "{}", "slot is missing"},
    {"save", "{'slot': 'a', 'files': [{'size': 4}]}", "add up to the 3 bytes"},
    {"save", "{'slot': 'a', 'files': [{'size': -1}, {'path': 'b', 'size': 4}]}", "add up"},
    {"save", "{'slot': 'a', 'files': [{'size': 2}]}", "add up"},
    {"save", "{'slot': 'a', 'playtime': 1e999}", "must be a number"},
    {"update_stat", "{'name': 'a', 'value': 1, 'operation': 'plus'}", "add, set, max, min"},
    {"update_stat", "{'name': 'a'}", "needs a \"value\""},
    {"open", "{'folder': 'other'}", "already open"},
};

TEST_EACH(a_slip_is_named_and_changes_nothing, slips)
{
    int32_t store = open_flat(temp_folder(), "");
    struct reply reply =
        expect(flat_with(store, slips[row].name, slips[row].json, "abc"), SAVESLOT_INVALID);
    require(strstr(field(reply, "detail"), slips[row].says), "%s", reply.body.data);
    expect_ok(flat(store, "list", ""), "{'slots': []}");
    saveslot_flat_close(store);
}

TEST(a_host_that_lost_its_handle_opens_the_store_again_with_what_was_queued)
{
    const char *folder = temp_folder();
    int32_t lost = open_flat(folder, ", 'no_threads': true");
    expect(flat_with(lost, "save", "{'slot': 'a', 'queued': true}", "queued"), SAVESLOT_OK);
    int32_t store = open_flat(folder, "");
    ck_assert_str_eq(loaded(store, "a"), "queued");

    expect_json(flat(lost, "list", ""), SAVESLOT_INVALID, "{'code': 'closed'}");
    ck_assert_int_eq(saveslot_flat_begin(lost, "flush", NULL, 0), 0);
    ck_assert_int_eq(saveslot_flat_poll(lost), 0);
    saveslot_flat_close(lost);
    ck_assert_str_eq(loaded(store, "a"), "queued");
    saveslot_flat_close(store);
}

TEST(a_network_call_gives_the_servers_answer_in_its_event)
{
    int32_t store =
        open_online(new_game("{'stats': {'kills': {}}, 'achievements': {'a': {'name': 'A'}},"
                             " 'leaderboards': {'top': {'stat': 'kills'}}}"));
    expect(flat(store, "update_stat", "{'name': 'kills', 'value': 3}"), SAVESLOT_OK);
    for (int i = 0; i < 2; i++) {
        expect(flat_with(store, "save", "{'slot': 'a'}", i ? "two" : "one"), SAVESLOT_OK);
        expect_ok(network(store, "flush", "{'timeout_ms': 60000}"), "{'status': 'ok'}");
    }
    network(store, "set_display_name", "{'name': 'Ann'}");
    expect_ok(network(store, "profile", ""), "{'result': {'display_name': 'Ann'}}");
    expect_ok(network(store, "leaderboard", "{'name': 'top', 'around_me': true}"),
              "{'result': {'me': {'rank': 1, 'value': 3}}}");
    int32_t friend = open_online(field(network(store, "profile", ""), "result.game"));
    expect_ok(network(friend, "leaderboard", "{'name': 'top', 'friends': {}}"),
              "{'result': {'entries': []}}");
    expect_ok(network(friend, "leaderboard",
                      textf("{'name': 'top', 'friends': {'players': ['%s']}}",
                            field(flat(store, "state", ""), "state.player_id"))),
              "{'result': {'entries': [{'value': 3}]}}");
    saveslot_flat_close(friend);
    expect_ok(network(store, "leaderboard", "{'name': 'typo'}"), "{'status': 'refused'}");
    expect_ok(network(store, "achievements", ""), "{'result': {'achievements': [{'id': 'a'}]}}");
    expect_ok(network(store, "history", "{'slot': 'a'}"),
              "{'result': {'versions': [{'version': 2}, {'version': 1}]}}");
    expect_ok(network(store, "restore", "{'slot': 'a', 'version': '1'}"), "{'status': 'ok'}");
    ck_assert_str_eq(loaded(store, "a"), "one");

    ck_assert_int_eq(saveslot_flat_begin(store, "load", NULL, 0), 0);
    expect_ok(reply_of(store, "load"), "{'status': 'invalid'}");
    saveslot_flat_close(store);
}

TEST(two_devices_choose_between_their_saves)
{
    int32_t pc = open_online("default"), deck = open_online("default");
    expect(flat_with(pc, "save", "{'slot': 'a'}", "the PC's"), SAVESLOT_OK);
    network(pc, "flush", "");
    expect(flat_with(deck, "save", "{'slot': 'a'}", "the Deck's"), SAVESLOT_OK);
    pair(pc, deck);
    expect_ok(await_event(deck, "conflict"), "{'name': 'a'}");
    struct reply sides = expect_ok(flat(deck, "sides", "{'slot': 'a'}"),
                                   "{'sides': [{'mine': true}, {'mine': false}]}");
    expect(flat(deck, "choose", textf("{'id': %s}", field(sides, "sides.1.id"))), SAVESLOT_OK);
    ck_assert_str_eq(loaded(deck, "a"), "the PC's");
    saveslot_flat_close(pc);
    saveslot_flat_close(deck);
}
