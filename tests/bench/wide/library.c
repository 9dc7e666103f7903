/* Every call of saveslot.h and saveslot_fields.h. */
#include "saveslot_fields.h"
#include "tests/bench/wide/world.h"
#include "tests/support/steam.h"

void require_library(void)
{
    require_calls("saveslot.h");
    require_calls("saveslot_fields.h");
}

static void time_folder(const struct world *world, saveslot_client *client)
{
    size_t count = world->file_count;
    saveslot_upload *files = (void *)bytes_new(count * sizeof *files).data;
    for (size_t i = 0; i < count; i++)
        files[i] = (saveslot_upload){.path = file_path(i), .content = content_of(world->files[i])};
    saveslot_write write = {.files = files, .file_count = count};
    saveslot_version *version;
    TIME(FILES, saveslot_write_version, client, "world", &write, &version);

    saveslot_download *downloads = (void *)bytes_new(count * sizeof *downloads).data;
    for (size_t i = 0; i < count; i++) {
        downloads[i].file = &version->files[i];
        files[i].previous = files[i].content;
        files[i].previous.sha256 = version->files[i].sha256;
    }
    TIME(FILES, saveslot_download_files, client, version, downloads, count);
    files[0].content = content_of(random_edit(1, world->files[0], 3));
    write.base = version->rev;
    TIME(ONE_CHANGE, saveslot_write_version, client, "world", &write, NULL);
    TIME(FILES, saveslot_get_version, client, "world", NULL, NULL);
    TIME(ONE_CHANGE, saveslot_get_version_since, client, "world", NULL, version, NULL);
    TIME(FILES, saveslot_pin, client, "world", NULL, true, NULL);
    TIME_VOID(FILES, saveslot_free, version);
}

static void time_slots(const struct world *world, saveslot_client *client)
{
    saveslot_content big = content_of(world->big);
    saveslot_version *version;
    TIME(BIG, saveslot_hash, client, &big, (char[65]){""});
    TIME(BIG, saveslot_save, client, "big", NULL, big.data, big.size, &version);
    TIME(BIG, saveslot_load, client, "big", NULL);
    saveslot_download to_disk = {.file = version->files, .to_file = textf("%s/big", temp_folder())};
    TIME(BIG " to disk", saveslot_download_files, client, version, &to_disk, 1);
    TIME(BIG, saveslot_delete, client, "big",
         &(saveslot_deletion){.base = version->rev, .purge = true}, NULL);
    time_folder(world, client);
    TIME(SLOTS, saveslot_list_slots, client, true, NULL, NULL);
    TIME(HISTORY, saveslot_list_versions, client, "long", NULL);
    TIME("1,000 templates", saveslot_list_templates, client, NULL);
    TIME(SLOTS " and " FILES, saveslot_export, client, to_disk.to_file);
}

static void time_progress(const struct world *world, saveslot_client *client)
{
    saveslot_updates updates = {.json = stat_updates(world)};
    TIME("1,000 stats and unlocks", saveslot_update_progress, client, &updates, NULL, NULL);
    TIME("", saveslot_get_stats, client, NULL);
    TIME("", saveslot_get_achievements, client, NULL);
    TIME("", saveslot_get_journals, client, NULL);
    TIME("", saveslot_get_settings, client, NULL);
    TIME("", saveslot_patch_settings, client, "{\"music\": false}", NULL, NULL);
    TIME("", saveslot_get_leaderboard, client, "board",
         &(saveslot_leaderboard_query){.limit = 1000}, NULL);
    saveslot_friends friends = {.player_ids = &world->player.id, .player_count = 1};
    TIME("", saveslot_get_friends_leaderboard, client, "board", &friends, NULL, NULL);
    TIME("", saveslot_call, client, "GET", "/v1/stats", NULL, NULL, NULL);
}

static void time_accounts(const struct world *world, saveslot_client *client)
{
    TIME("", saveslot_get_player, client, NULL);
    TIME("", saveslot_set_display_name, client, "Bo", NULL);
    TIME("", saveslot_new_pairing_code, client, NULL);
    TIME("", saveslot_list_sessions, client, NULL);
    TIME("", saveslot_set_credentials, client, "bob", PASSWORD, NULL, NULL);
    TIME(SLOTS " and " FILES, saveslot_erase_player, client);
    saveslot_credentials ann = {.username = "ann", .password = PASSWORD};
    saveslot_account *account;
    TIME("", saveslot_register, client, &ann, &account);
    TIME("by password", saveslot_sign_in, client, &ann, NULL);
    ann.recovery_code = account->recovery_codes[0];
    TIME("", saveslot_reset_password, client, &ann, NULL);
    steam_add_to(steam_start(), shared_server(), world->game);
    TIME("Steam on loopback", saveslot_link_identity, client, "steam", steam_ticket(STEAM_ANN),
         NULL);
    TIME("", saveslot_list_identities, client, NULL);
    TIME("", saveslot_unlink_identity, client, "steam");
    TIME("", saveslot_sign_out, client, NULL, false);
    TIME("", saveslot_set_token, client, world->player.token);
}

static void time_helpers(saveslot_client *client)
{
    TIME("", saveslot_new_key, (char[SAVESLOT_KEY_BYTES]){""});
    TIME_VOID("", saveslot_status_name, SAVESLOT_OK);
    TIME_VOID("", saveslot_set_timeout, client, 0);
    TIME_VOID("", saveslot_server, client);
    TIME_VOID("", saveslot_last_problem, client);
    TIME_VOID("", saveslot_get_traffic, client);
    TIME_VOID("", saveslot_progress_tag, client);
    TIME_VOID("", saveslot_upload_bookmark, client);
    TIME_VOID("", saveslot_number_from_integer, INT64_MAX);
    TIME_VOID("", saveslot_number_from_double, 0.1);
    TIME_VOID("", saveslot_number_to_integer, (saveslot_number){"12"});
    TIME_VOID("", saveslot_number_to_double, (saveslot_number){"0.1"});
}

struct entity {
    char name[16];
    int health;
    float place[3];
};

static const saveslot_field entity_fields[] = {
    SAVESLOT_FIELD(struct entity, name, SAVESLOT_TEXT("")),
    SAVESLOT_FIELD(struct entity, health, SAVESLOT_INT(0)),
    SAVESLOT_ARRAY(struct entity, place, SAVESLOT_REAL(0)),
    SAVESLOT_END,
};

static bool export_entities(const void *count, saveslot_records *records, void *times_records)
{
    struct entity entity = {"goblin", 7, {0.1F, 17.25F, -3e4F}};
    if (times_records)
        TIME_VOID("", saveslot_records_add, records, entity_fields, &entity);
    for (size_t i = 0; i < *(const size_t *)count; i++)
        saveslot_records_add(records, entity_fields, &entity);
    return true;
}

static bool load_entities(void *count, saveslot_records *records, void *times_records)
{
    struct entity entity;
    if (times_records) {
        TIME_VOID("", saveslot_records_count, records);
        TIME_VOID("", saveslot_records_get, records, 0, entity_fields, &entity);
    }
    for (size_t i = 0; i < *(size_t *)count; i++)
        saveslot_records_get(records, i, entity_fields, &entity);
    return true;
}

static void time_fields(size_t count)
{
    static const saveslot_field fields[] = {
        SAVESLOT_CUSTOM("entities", export_entities, load_entities), SAVESLOT_END};
    char *json;
    TIME("10,000 entities", saveslot_fields_write, fields, &count, NULL, &json, NULL);
    TIME("10,000 entities", saveslot_fields_read, fields, &count, NULL, json, strlen(json), NULL);
    saveslot_fields_read(fields, &count, &(bool){true}, json, strlen(json), NULL);
    saveslot_free(json);
    saveslot_fields_write(fields, &count, &(bool){true}, &json, NULL);
    saveslot_free(json);
}

void time_library(const struct world *world)
{
    saveslot_options options = {.server = world->url,
                                .game = world->game,
                                .token = world->player.token,
                                .stall_timeout_ms = 600000};
    saveslot_client *client;
    TIME("", saveslot_open, &options, &client);
    time_slots(world, client);
    time_progress(world, client);
    time_accounts(world, client);
    time_helpers(client);
    TIME_VOID("", saveslot_close, client);
    time_fields(world->file_count);
}
