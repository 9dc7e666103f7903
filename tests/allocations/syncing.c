/* saveslot_sync.h, with the server. The allocations of the background threads fail too. */
#include "tests/allocations/stores.h"

struct device {
    saveslot_sync *sync;
    struct caller player; /* as another of the player's devices */
};

static saveslot_sync *open_online(const char *folder)
{
    return open_store(&(saveslot_sync_options){
        .folder = folder, .server = shared_server()->url, .refresh_interval_ms = -1});
}

static struct device new_device(void)
{
    struct device device = {open_online(temp_folder()), admin(shared_server())};
    must(saveslot_sync_refresh(device.sync, PATIENCE_MS));
    saveslot_sync_state state;
    saveslot_sync_get_state(device.sync, &state);
    device.player.header = textf("Save-Player: %s", state.player_id);
    return device;
}

static void save_elsewhere(struct caller player, const char *slot, const char *text)
{
    struct reply reply =
        call(player, textf("PUT /v1/slots/%s?on_conflict=overwrite", slot), .text = text);
    require(reply.status / 100 == 2, "%s", reply.body.data);
}

TEST(sending_a_save_and_progress)
{
    struct device device = new_device();
    while (next_trial()) {
        save_text(device.sync, "a", trial_text("here"));
        must(saveslot_sync_update_stat(device.sync, "kills", NULL, SAVESLOT_ADD, 1));
        call_and_retry(saveslot_sync_flush(device.sync, PATIENCE_MS));
        expect_text(call(device.player, "GET /v1/slots/a"), trial_text("here"));
        expect_json(call(device.player, "GET /v1/slots"), 200,
                    textf("{'slots': [{'version': %d, 'conflicts': 0}]}", trial_number()));
        ck_assert_int_eq(field_number(call(device.player, "GET /v1/stats"), "stats.kills.total"),
                         trial_number());
        ck_assert(saveslot_sync_stat(device.sync, "kills", NULL) == trial_number());
        expect_no_alarm(device.sync);
    }
    saveslot_sync_close(device.sync);
}

TEST(fetching_a_save_and_progress)
{
    struct device device = new_device();
    while (next_trial()) {
        save_elsewhere(device.player, "a", trial_text("there"));
        expect(call(device.player, "POST /v1/progress",
                    .json = "{'stats': [{'name': 'kills', 'add': 1}]}"),
               200);
        call_and_retry(saveslot_sync_refresh(device.sync, PATIENCE_MS));
        expect_save(device.sync, "a", trial_text("there"));
        ck_assert(saveslot_sync_stat(device.sync, "kills", NULL) == trial_number());
        expect_no_alarm(device.sync);
    }
    saveslot_sync_close(device.sync);
}

TEST(meeting_and_settling_a_conflict)
{
    struct device device = new_device();
    while (next_trial()) {
        save_text(device.sync, "a", "start");
        must(saveslot_sync_flush(device.sync, PATIENCE_MS));
        save_elsewhere(device.player, "a", trial_text("there"));
        save_text(device.sync, "a", trial_text("here"));
        call_and_retry(saveslot_sync_refresh(device.sync, PATIENCE_MS));
        saveslot_sync_infos *sides;
        call_and_retry(saveslot_sync_sides(device.sync, "a", &sides));
        ck_assert(sides->count == 3 && sides->items[0].mine);
        saveslot_sync_loaded *theirs;
        call_and_retry(saveslot_sync_peek(device.sync, sides->items[1].id, &theirs));
        ck_assert_str_eq(theirs->data, trial_text("there"));
        call_and_retry(saveslot_sync_choose(device.sync, sides->items[0].id));
        must(saveslot_sync_refresh(device.sync, PATIENCE_MS));
        expect_text(call(device.player, "GET /v1/slots/a"), trial_text("here"));
        expect_json(call(device.player, "GET /v1/slots"), 200, "{'slots': [{'conflicts': 0}]}");
        /* So that the history, and with it the number of allocations, does not grow. */
        expect(call(device.player, "DELETE /v1/slots/a?base=head&purge=true"), 204);
        must(saveslot_sync_refresh(device.sync, PATIENCE_MS));
        expect_save(device.sync, "a", NULL);
        expect_no_alarm(device.sync);
        saveslot_free(sides);
        saveslot_free(theirs);
    }
    saveslot_sync_close(device.sync);
}

TEST(sending_a_deletion)
{
    struct device device = new_device();
    while (next_trial()) {
        save_text(device.sync, "a", trial_text("here"));
        must(saveslot_sync_flush(device.sync, PATIENCE_MS));
        must(saveslot_sync_delete(device.sync, "a"));
        call_and_retry(saveslot_sync_flush(device.sync, PATIENCE_MS));
        expect_problem(call(device.player, "GET /v1/slots/a"), 404, "slot_not_found");
        expect_no_alarm(device.sync);
    }
    saveslot_sync_close(device.sync);
}

/* A code works once, and the server may have used it for a sign-in that failed here. */
static const saveslot_credentials *new_code(struct caller player)
{
    static saveslot_credentials credentials;
    credentials.pairing_code =
        field(expect(call(player, "POST /v1/pairing-codes"), 201), "pairing_code");
    return &credentials;
}

TEST(signing_in_and_out)
{
    struct caller player = new_guest();
    expect(call(player, "PUT /v1/me/credentials",
                .json = textf("{'username': '%s', 'password': 'long enough'}", unique_name())),
           200);
    /* So many sign-ins would push that device out. */
    player.token = ADMIN_TOKEN;
    player.header = textf("Save-Player: %s", player.id);
    saveslot_sync *sync = open_online(temp_folder());
    save_text(sync, "guest", "the guest's");
    must(saveslot_sync_update_stat(sync, "kills", NULL, SAVESLOT_ADD, 3));
    must(saveslot_sync_flush(sync, PATIENCE_MS));
    while (next_trial()) {
        const saveslot_credentials *code = new_code(player);
        if (!survives(saveslot_sync_sign_in(sync, code, SAVESLOT_GUEST_KEEP), SAVESLOT_OK)) {
            expect_save(sync, "guest", "the guest's");
            ck_assert(saveslot_sync_stat(sync, "kills", NULL) == 3);
            must(saveslot_sync_sign_in(sync, new_code(player), SAVESLOT_GUEST_KEEP));
        }
        ck_assert(saveslot_sync_stat(sync, "kills", NULL) == 0);
        must(saveslot_sync_refresh(sync, PATIENCE_MS));
        expect_save(sync, "guest", NULL);
        call_and_retry(saveslot_sync_sign_out(sync));
        must(saveslot_sync_refresh(sync, PATIENCE_MS));
        expect_save(sync, "guest", "the guest's");
        ck_assert(saveslot_sync_stat(sync, "kills", NULL) == 3);
        expect_no_alarm(sync);
    }
    saveslot_sync_close(sync);
}
