/* The end of a run: the faults stop, every account on every device syncs, and all must agree. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"
#include "tests/simulation/network.h"
#include "tests/simulation/steps.h"

#include <string.h>

enum {
    MOST_PASSES = 6
};

static const char *const person_names[PEOPLE] = {"Ann", "Bob"};

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define EACH_DEVICE(device)                        \
    for (struct device *device = this_run.devices; \
         device < this_run.devices + MOST_DEVICES && device->sync; device++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void must(struct device *device, saveslot_status status, const char *verb)
{
    if (status != SAVESLOT_OK)
        violation("devices converge", "%s can't %s: %s", device->name, verb,
                  saveslot_sync_problem(device->sync)->detail);
}

static void sync_device(struct device *device)
{
    if (trace_wants_detail())
        trace("%s refreshes", device->name);
    device_begin_step(device, FAULT_NONE, 0);
    this_run.world->now_ms += 1000;
    saveslot_status status = saveslot_sync_refresh(device->sync, PATIENCE_MS);
    if (status == SAVESLOT_SIGN_IN_NEEDED && step_sign_in_again(&(struct turn){.device = device}))
        status = saveslot_sync_refresh(device->sync, PATIENCE_MS);
    must(device, status, "refresh");
    model_all_on_disk(device);
    device_end_step(device);
}

static void become(struct device *device, enum person person, saveslot_guest_data guest_data)
{
    sync_device(device);
    if (is_signed_in_as(device, person))
        return;
    trace("%s joins %s", device->name, person_names[person]);
    must(device, sign_in_as(device, person, guest_data), "sign in");
}

/* Signing out leads to a guest that was kept apart. A store has at most two, if Ann is one. */
static void gather_guests(struct device *device)
{
    for (int i = 0; i < 2 && device->has_left_account; i++) {
        if (saveslot_sync_sign_out(device->sync) == SAVESLOT_OK)
            trace("%s signs out", device->name);
        become(device, ANN, SAVESLOT_GUEST_MERGE);
    }
    become(device, ANN, SAVESLOT_GUEST_MERGE);
}

static void sync_until_quiet(enum person person)
{
    for (int pass = 0, writes = -1; writes != this_run.writes; pass++) {
        if (pass == MOST_PASSES)
            violation("devices converge", "they are still writing after %d passes", pass);
        writes = this_run.writes;
        EACH_DEVICE(device)
        if (is_signed_in_as(device, person))
            sync_device(device);
    }
}

static void compare_slot(enum person person, const saveslot_version *head, save_set *playable,
                         save_set *stored)
{
    saveslot_client *client = operator_for(person);
    saveslot_versions *versions;
    operator_check(client, saveslot_list_versions(client, head->slot, &versions));
    save_set open = 0, all = 0;
    for (const saveslot_version *version = versions->items;
         version < versions->items + versions->count; version++) {
        int save = version->deleted ? NO_SAVE : save_shown(version->label);
        all |= ONLY(save);
        open |= version->conflict || version->version == head->version ? ONLY(save) : 0;
    }
    saveslot_free(versions);
    trace("%s's %s ends with %s, and %s in its history", person_names[person], head->slot,
          saves_text(open), saves_text(all & ~open));

    EACH_DEVICE(device)
    {
        save_set here = is_signed_in_as(device, person) ? playable_saves(device, head->slot) : open;
        if (here != open)
            violation("devices converge", "%s has %s there", device->name, saves_text(here));
    }
    *playable |= open;
    *stored |= all;
}

static void compare_list(struct device *device, const saveslot_versions *heads)
{
    saveslot_sync_infos *list;
    must(device, saveslot_sync_list(device->sync, &list), "list");
    for (const saveslot_sync_info *info = list->items; info < list->items + list->count; info++) {
        const saveslot_version *head = heads->items;
        while (head < heads->items + heads->count && strcmp(head->slot, info->slot) != 0)
            head++;
        if (head == heads->items + heads->count)
            violation("devices converge", "%s has %s in %s, a slot that the server lacks",
                      device->name, info->label, info->slot);
    }
    saveslot_free(list);
    saveslot_sync_state state = state_of(device);
    if (state.pending_saves || state.pending_updates)
        violation("devices converge", "%s still has %d saves and %d updates to send: %s",
                  device->name, (int)state.pending_saves, (int)state.pending_updates, state.detail);
}

static json_t *read_from_server(saveslot_client *client, const char *target, const char *path)
{
    saveslot_reply *reply;
    operator_check(client, saveslot_call(client, "GET", target, NULL, NULL, &reply));
    return json_at(keep(json_loads(((saveslot_reply *)keep(reply))->json, 0, NULL)), path);
}

static struct progress progress_on_server(saveslot_client *client)
{
    struct progress progress = {0};
    json_t *stats = read_from_server(client, "/v1/stats", "stats"), *achievement;
    for (int kind = UPDATE_GOLD; kind <= UPDATE_CHAPTER; kind++)
        progress.of[kind] =
            json_integer_value(json_at(stats, textf("%s.total", update_names[kind])));
    progress.of[UPDATE_VOLUME] =
        json_integer_value(read_from_server(client, "/v1/settings", "settings.volume"));
    const char *state =
        json_string_value(read_from_server(client, "/v1/journals", "journals.bestiary.rat"));
    if (state)
        progress.of[UPDATE_JOURNAL] =
            strcmp(state, "seen") == 0 ? SAVESLOT_ENTRY_SEEN : SAVESLOT_ENTRY_NEW;
    json_t *achievements = read_from_server(client, "/v1/achievements", "achievements");
    size_t i;
    json_array_foreach (achievements, i, achievement)
        progress.of[UPDATE_UNLOCK] |= json_is_string(json_object_get(achievement, "unlocked_at"))
                                      << i;
    return progress;
}

static void check_person(enum person person)
{
    sync_until_quiet(person);
    /* Only a build of the newest format can read every save. */
    EACH_DEVICE(device)
    {
        if (is_signed_in_as(device, person) && device->format == 1 && this_run.had_format_2) {
            device_close(device);
            device->format = 2;
            device_open(device);
        }
    }
    saveslot_client *client = operator_for(person);
    saveslot_versions *heads;
    operator_check(client, saveslot_list_slots(client, true, NULL, &heads));
    save_set playable = 0, stored = 0;
    for (size_t i = 0; i < heads->count; i++)
        compare_slot(person, &heads->items[i], &playable, &stored);
    check_final_saves(person, playable, stored);

    struct progress progress = progress_on_server(client);
    check_final_progress(person, &progress);
    EACH_DEVICE(device)
    {
        if (!is_signed_in_as(device, person))
            continue;
        compare_list(device, heads);
        struct progress here = progress_at(device);
        for (int kind = 0; kind < UPDATE_KINDS; kind++)
            if (here.of[kind] != progress.of[kind])
                violation("devices converge", "%s shows %s as %lld, and the server as %lld",
                          device->name, update_names[kind], (long long)here.of[kind],
                          (long long)progress.of[kind]);
    }
    saveslot_free(heads);
}

void end_run(void)
{
    deliver_late_request(true);
    trace("the faults and limits end, and every device syncs");
    if (this_run.was_limited || updates_made(UPDATE_UNLOCK) > 0)
        operator_relent();
    bool has_bob_played = false;
    EACH_DEVICE(device)
    {
        if (device->has_been_bob)
            become(device, BOB, SAVESLOT_GUEST_KEEP);
        has_bob_played |= device->has_been_bob;
    }
    if (has_bob_played)
        check_person(BOB);
    EACH_DEVICE(device)
    gather_guests(device);
    check_person(ANN);
}
