/* What the operator does. None of it meets a fault. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"
#include "tests/simulation/steps.h"

#include <string.h>

#define GAME "/v1/admin/games/default"

const char *registered_ids[PEOPLE];

static const char *limits = "";
static bool has_expansion;
static const struct save *latest_template;

static const char *game_document(void)
{
    return text_replace(textf("{'limits': {%s}, 'history': {'versions': 1000, 'displaced': 1000},"
                              " 'stats': {'kills': {'max_change': 5}}, 'leaderboards': {'daily': "
                              "{'stat': 'gold', 'reset': 'daily'}},"
                              " 'achievements': {'boss': {}, 'ending': {}%s}}",
                              limits, has_expansion ? ", 'expansion': {}" : ""),
                        "'", "\"");
}

void operator_prepare(struct world *world)
{
    static const char *const usernames[PEOPLE] = {"ann", "bob"};
    expect(call(admin(world->server), "PUT " GAME, .text = game_document()), 200);
    for (int person = 0; person < PEOPLE; person++) {
        const char *body =
            textf("{'username': '%s', 'password': '" PASSWORD "'}", usernames[person]);
        struct reply reply = call(anonymous(world->server), "POST /v1/players", .json = body);
        registered_ids[person] = field(expect(reply, 201), "player.id");
    }
}

static saveslot_client *open_client(saveslot_options options)
{
    options.server = this_run.world->server->url;
    options.token = ADMIN_TOKEN;
    saveslot_client *client;
    saveslot_status status = saveslot_open(&options, &client);
    operator_check(client, status);
    world_tell_time(this_run.world);
    return client;
}

saveslot_client *operator_for(enum person person)
{
    static saveslot_client *clients[PEOPLE + 1];
    if (!clients[person])
        clients[person] = open_client((saveslot_options){
            .act_as_player = person < PEOPLE ? this_run.player_ids[person] : NULL});
    world_tell_time(this_run.world);
    return clients[person];
}

void operator_check(saveslot_client *client, saveslot_status status)
{
    if (status != SAVESLOT_OK)
        violation("the server answers", "the operator got: %s",
                  saveslot_last_problem(client)->detail);
}

static json_t *admin_call(const char *method, const char *target, const char *body)
{
    saveslot_client *client = operator_for(PEOPLE);
    saveslot_reply *reply;
    operator_check(client, saveslot_call(client, method, target, body, NULL, &reply));
    return keep(json_loads(((saveslot_reply *)keep(reply))->json, 0, NULL));
}

const char *operator_pairing_code(enum person person)
{
    json_t *reply = admin_call(
        "POST", textf(GAME "/players/%s/pairing-codes", this_run.player_ids[person]), NULL);
    return json_string_value(json_object_get(reply, "pairing_code"));
}

void operator_relent(void)
{
    limits = "";
    has_expansion = true;
    admin_call("PUT", GAME, game_document());
}

bool step_back_up(struct turn *turn)
{
    (void)turn;
    trace("the operator makes a backup");
    world_back_up(this_run.world);
    return true;
}

bool step_restore(struct turn *turn)
{
    (void)turn;
    trace("the server goes back to its backup");
    world_restore(this_run.world);
    this_run.was_restored = true;
    return true;
}

bool step_set_limit(struct turn *turn)
{
    static const char *const choices[] = {
        "'stored_bytes': 2500", "'stored_bytes': 6000", "'slots': 1", "'file_bytes': 1024", "", ""};
    limits = choices[pick(turn, COUNT(choices))];
    trace("the operator sets the limits to {%s}", limits);
    admin_call("PUT", GAME, game_document());
    this_run.was_limited = true;
    return true;
}

bool step_define_expansion(struct turn *turn)
{
    (void)turn;
    trace("the operator defines the achievement \"expansion\"");
    has_expansion = true;
    admin_call("PUT", GAME, game_document());
    return true;
}

static void publish(const struct save *save, const char *rules)
{
    saveslot_upload files[] = {
        {.path = "save", .content = {save->text.data, save->text.size}},
        {.path = "map", .content = {save->map.data, save->map.size}},
        {.path = "rules", .content = {rules, strlen(rules)}, .shared = true}};
    saveslot_write write = {.files = files,
                            .file_count = COUNT(files),
                            .on_conflict = SAVESLOT_OVERWRITE,
                            .label = save->label,
                            .format = save->format,
                            .playtime = saveslot_number_from_double(save->playtime),
                            .progress = saveslot_number_from_double(save->progress)};
    saveslot_client *client = open_client((saveslot_options){.templates_of = "default"});
    saveslot_status status = saveslot_write_version(client, save->label, &write, NULL);
    if (status != SAVESLOT_REFUSED || !this_run.was_limited)
        operator_check(client, status);
    saveslot_close(client);
}

void operator_publish_template(const struct save *save)
{
    publish(save, "The first rules.");
    latest_template = save_numbered(save->number);
}

bool step_update_template(struct turn *turn)
{
    if (!latest_template)
        return false;
    trace("the operator changes the shared file of %s's template", latest_template->label);
    publish(latest_template, textf("Rules %d.", pick(turn, 100)));
    return true;
}

bool step_revoke_device(struct turn *turn)
{
    enum person person = person_at(turn->device);
    saveslot_client *client = operator_for(person);
    saveslot_sessions *sessions;
    operator_check(client, saveslot_list_sessions(client, &sessions));
    bool is_revoked = false;
    for (const saveslot_session *session = sessions->items;
         session < sessions->items + sessions->count; session++)
        if (session->device && strcmp(session->device, turn->device->name) == 0)
            is_revoked |= saveslot_sign_out(client, session->id, true) == SAVESLOT_OK;
    saveslot_free(sessions);
    if (is_revoked)
        trace("the operator signs %s out", turn->device->name);
    return is_revoked;
}

/* Those of Ann's slot, newest first, and its head; or NULL if the slot holds no save. */
static const saveslot_versions *versions_of(const char *slot, const saveslot_version **head)
{
    saveslot_client *client = operator_for(ANN);
    saveslot_version *found;
    saveslot_versions *versions;
    if (saveslot_get_version(client, slot, NULL, &found) != SAVESLOT_OK || found->deleted)
        return NULL;
    *head = keep(found);
    operator_check(client, saveslot_list_versions(client, slot, &versions));
    return keep(versions);
}

const saveslot_version *operator_pick_old_version(struct turn *turn)
{
    const saveslot_version *head;
    const saveslot_versions *versions = versions_of(slot_names[turn->slot], &head);
    if (!versions)
        return NULL;
    const saveslot_version *old =
        &versions->items[(int)versions->count - 1 - pick(turn, (int)versions->count)];
    if (old->deleted || old->conflict || old->permadeath || head->permadeath ||
        old->version == head->version)
        return NULL;
    save_shown(old->label);
    int displaced = save_shown(head->label);
    saves_given_up(ONLY(displaced));
    return old;
}

bool step_roll_back(struct turn *turn)
{
    const saveslot_version *old = operator_pick_old_version(turn);
    if (!old)
        return false;
    trace("the operator puts %s back in %s", old->label, old->slot);
    saveslot_write write = {.from_version = old->rev, .base = "head"};
    return saveslot_write_version(operator_for(ANN), old->slot, &write, NULL) == SAVESLOT_OK;
}

bool step_revive(struct turn *turn)
{
    const char *target =
        textf(GAME "/players/%s/slots/%s/revive", this_run.player_ids[ANN], slot_names[turn->slot]);
    saveslot_reply *reply;
    if (saveslot_call(operator_for(PEOPLE), "POST", target, NULL, NULL, &reply) != SAVESLOT_OK)
        return false;
    json_t *version = keep(json_loads(((saveslot_reply *)keep(reply))->json, 0, NULL));
    const char *label = json_string_value(json_object_get(version, "label"));
    trace("the operator revives %s in %s", label, slot_names[turn->slot]);
    run_revived(save_shown(label));
    return true;
}

bool step_purge(struct turn *turn)
{
    const char *slot = slot_names[turn->slot];
    const saveslot_version *head;
    const saveslot_versions *versions = versions_of(slot, &head);
    if (!versions || saveslot_delete(operator_for(ANN), slot,
                                     &(saveslot_deletion){.base = head->rev, .purge = true},
                                     NULL) != SAVESLOT_OK)
        return false;
    save_set erased = 0;
    for (const saveslot_version *version = versions->items;
         version < versions->items + versions->count; version++) {
        int save = version->deleted ? NO_SAVE : save_shown(version->label);
        run_may_have_died(save);
        erased |= ONLY(save);
    }
    trace("the operator purges %s, with %s", slot, saves_text(erased));
    saves_erased(erased);
    this_run.was_purged = true;
    return true;
}

bool step_maintain(struct turn *turn)
{
    (void)turn;
    trace("the server runs its jobs, and checks its data");
    world_tell_time(this_run.world);
    static const char *const commands[] = {"maintain", "check"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        struct outcome outcome =
            run(built("saveslotd"), commands[i], "--database", this_run.world->server->database);
        if (outcome.status != 0)
            violation("the server's data is sound", "%s%s", outcome.out.data, outcome.err.data);
    }
    return true;
}
