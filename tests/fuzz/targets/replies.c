/* The client's reading of replies. The input is the name of a call on one line, then a script. */
#include "client-c/src/base/json.h"
#include "common/delta.h"
#include "common/names.h"
#include "tests/fuzz/script.h"

#define PLAIN "level 3, level 3, level 3, level 3, level 3"
#define OK "200\n\n"
#define PROBLEM(status, code, more)                                                          \
#status "\nContent-Type:application/problem+json\n\n{'status':" #status ",'code':'" code \
            "','detail':'d'" more "}"
#define SUMMARY "'slot':'a','rev':'2-b','parent':'1-a','version':2,'format':3,'meta':{'g':1.50}"
#define VERSION \
    "{" SUMMARY \
    ",'files':[{'path':'a/b','size':43,'sha256':'HASH'},{'path':'c','size':0,'sha256':'HASH'}]"
#define APPLIED                                                                                   \
    "{'stats':[{'name':'k','scope':null,'value':9}],'unlocked':['u'],'discovered':[{'name':'j','" \
    "entry':'e'}]}"
#define PLAYER "{'id':'p','game':'g','guest':true,'usage':{'slots':1},'limits':{'slots':9}}"
#define FILE_HEADERS "200\nSave-Rev:2-b\nSave-Format:3\nSave-Sha256:HASH\n"

static const char *plain_hash;
static struct bytes noise;

static void seed_with(const char *text, struct bytes tail)
{
    seed_bytes(bytes_join(bytes_of(text_replace(text_replace(text, "HASH", plain_hash), "'", "\"")),
                          tail));
}

static struct bytes after_length(struct bytes part)
{
    struct bytes length = bytes_new(8);
    length.data[7] = (char)part.size;
    return bytes_join(length, part);
}

static void seed_downloads(void)
{
    struct bytes plain = bytes_of(PLAIN), packed = zstd_pack(plain), delta;
    void *encoded;
    holds(saveslot_delta_encode(PLAIN, plain.size, (unsigned char *)sha256_raw(plain).data, PLAIN,
                                plain.size, 1, &encoded, &delta.size) == SAVESLOT_DELTA_OK);
    delta.data = keep(encoded);
    seed_with("load\n" FILE_HEADERS "\n", plain);
    seed_with("load\n" FILE_HEADERS "Content-Encoding:zstd\n\n", packed);
    seed_with("download\n" FILE_HEADERS "\n",
              bytes_join(after_length(packed), after_length(delta)));
    seed_with("download\n" FILE_HEADERS "\n",
              bytes_join(bytes_join(after_length(packed), after_length(bytes_slice(delta, 0, 50))),
                         bytes_of(SCRIPT_NEXT "200\nSave-Rev:2-b\n\n" PLAIN)));
}

static void prepare(void)
{
    static const char *const scripts[] = {
        "load\n" PROBLEM(404, "slot_not_found", ""),
        "load\n502\nRetry-After:3\n\n<html>",
        "save\n202\n\n" VERSION ",'head':{" SUMMARY "},'updates':" APPLIED "}",
        "save\n" PROBLEM(412, "stale_base", ",'pointer':'/a','head':{" SUMMARY "}"),
        "save\n" PROBLEM(409, "missing_content", ",'missing':['HASH']") SCRIPT_NEXT OK VERSION "}",
        "save\n413\n\n" SCRIPT_NEXT PROBLEM(409, "missing_content", ",'missing':['NOISE']")
            SCRIPT_NEXT
        "201\nLocation:/v1/uploads/0b\n\n" SCRIPT_NEXT
        "204\nUpload-Offset:4000\n\n" SCRIPT_NEXT PROBLEM(409, "offset_mismatch", "") SCRIPT_NEXT
        "200\nUpload-Offset:8000\n\n" SCRIPT_NEXT
        "204\nUpload-Offset:9000\nSave-Sha256:HASH\n\n" SCRIPT_NEXT OK VERSION "}",
        "slots\n200\nETag:'t'\nSave-Progress:4\n\n{'slots':[{" SUMMARY
        "}],'next_cursor':'61'}" SCRIPT_NEXT OK "{'slots':[" VERSION "}],'next_cursor':null}",
        "slots\n304\n\n",
        "slots\n200\nETag:\x93\n\n{'slots':[]}",
        "slots\n" OK "{'slots':[{'slot':'../a','rev':'1-a'}]}",
        "slots\n" OK "{'slots':[{'slot':'a','rev':''}]}",
        "sign_in\n201\n\n{'token':'a\\nb','player':" PLAYER "}" SCRIPT_NEXT OK PLAYER,
        "achievements\n" OK "{'achievements':[{}]}",
        "leaderboard\n" OK "{'entries':[{'rank':1}]}",
        "delete\n204\nSave-Rev:3-c\n\n",
        "sign_in\n201\n\n{'token':'t','player':" PLAYER
        ",'recovery_codes':['r']}" SCRIPT_NEXT OK PLAYER,
        "sessions\n" OK "{'sessions':[{'id':'s','current':true,'last_refused':{'code':'c'}}]}",
        "progress\n" OK APPLIED,
        "stats\n" OK "{'stats':{'k':{'total':9.5,'scopes':{'elf':3}}}}",
        "achievements\n" OK "{'achievements':[{'id':'a','progress':{'value':1,'target':2}}]}",
        "journals\n" OK "{'journals':{'j':{'e':'new'}}}",
        "settings\n" OK "{'settings':{'music':true,'keys':{'w':[1e3]}}}",
        "leaderboard\n" OK "{'entries':[{'rank':1,'player':{'id':'p'},'value':2}],'me':null}",
    };
    plain_hash = sha256_hex(bytes_of(PLAIN));
    noise = random_bytes(1, 9000);
    for (size_t i = 0; i < COUNT(scripts); i++)
        seed_with(text_replace(scripts[i], "NOISE", sha256_hex(noise)), bytes_new(0));
    seed_downloads();
}

static bool is_object(const char *text)
{
    json_t *json = text ? saveslot_json_parse(text, strlen(text)) : NULL;
    bool is = json_is_object(json);
    json_decref(json);
    return is;
}

/* Callers join these paths to folders, and index by these names, with no checks of their own. */
static void check_version(const saveslot_version *version)
{
    holds(version->slot && version->rev && is_object(version->meta) && is_object(version->json));
    holds(!saveslot_name_fault(version->slot, strlen(version->slot)));
    holds(!saveslot_name_fault(version->rev, strlen(version->rev)));
    for (size_t i = 0; i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        holds(!saveslot_path_fault(file->path, strlen(file->path)));
        holds(strspn(file->sha256, "0123456789abcdef") == 64 && file->size <= INT64_MAX);
        holds(i == 0 || strcmp(file[-1].path, file->path) < 0);
    }
}

/* Each makes a call, and returns its result after checking that. */

static void *load(saveslot_client *client)
{
    saveslot_loaded *loaded;
    char hash[65];
    if (saveslot_load(client, "a", &loaded) != SAVESLOT_OK)
        return loaded;
    saveslot_hash(client, &(saveslot_content){.data = loaded->data, .size = loaded->size}, hash);
    holds(strcmp(hash, loaded->sha256) == 0 && ((const char *)loaded->data)[loaded->size] == '\0');
    return loaded;
}

static void *download(saveslot_client *client)
{
    saveslot_file file = {"a/b", plain_hash, strlen(PLAIN), .shared = false};
    saveslot_download both[] = {{.file = &file},
                                {.file = &file, .previous = {.data = PLAIN, .size = file.size}}};
    bool is_whole = saveslot_download_files(client, &(saveslot_version){.slot = "a", .rev = "2-b"},
                                            both, COUNT(both)) == SAVESLOT_OK;
    for (size_t i = 0; i < COUNT(both); i++)
        holds(is_whole ? strcmp(both[i].data, PLAIN) == 0 : !both[i].data);
    saveslot_free(both[1].data);
    return both[0].data;
}

static void *save(saveslot_client *client)
{
    saveslot_version *version;
    if (saveslot_save(client, "a", "1-a", noise.data, noise.size, &version) == SAVESLOT_OK) {
        check_version(version);
        check_version(version->head ? version->head : version);
    }
    return version;
}

static void *slots(saveslot_client *client)
{
    saveslot_versions *list;
    saveslot_list_slots(client, true, "\"t\"", &list);
    for (size_t i = 0; list && i < list->count; i++)
        check_version(&list->items[i]);
    return list;
}

static void *delete_slot(saveslot_client *client)
{
    saveslot_tombstone *tombstone;
    saveslot_delete(client, "a", &(saveslot_deletion){.base = "2-b"}, &tombstone);
    return tombstone;
}

static void *sign_in(saveslot_client *client)
{
    saveslot_account *account;
    saveslot_player *player = NULL;
    if (saveslot_sign_in(client, &(saveslot_credentials){.device_key = "k"}, &account) ==
        SAVESLOT_OK) {
        holds(account->token && account->player.id && is_object(account->json));
        saveslot_get_player(client, &player);
        holds(!player || (player->id && player->game));
    }
    saveslot_free(account);
    return player;
}

static void *progress(saveslot_client *client)
{
    saveslot_applied *applied;
    saveslot_update_progress(client, &(saveslot_updates){.json = "{}"}, "k", &applied);
    for (size_t i = 0; applied && i < applied->unlocked_count; i++)
        holds(applied->unlocked[i]);
    return applied;
}

/* A call that gives a list, each of whose items has a name. */
#define LIST_CALL(name, type, member, call)              \
    static void *name(saveslot_client *client)           \
    {                                                    \
        __typeof__(type) *list;                          \
        call;                                            \
        holds(!list || is_object(list->json));           \
        for (size_t i = 0; list && i < list->count; i++) \
            holds(list->items[i].member);                \
        return list;                                     \
    }
LIST_CALL(sessions, saveslot_sessions, id, saveslot_list_sessions(client, &list))
LIST_CALL(stats, saveslot_stats, name, saveslot_get_stats(client, &list))
LIST_CALL(achievements, saveslot_achievements, id, saveslot_get_achievements(client, &list))
LIST_CALL(journals, saveslot_journals, state, saveslot_get_journals(client, &list))
LIST_CALL(settings, saveslot_settings, json, saveslot_get_settings(client, &list))
LIST_CALL(leaderboard, saveslot_leaderboard, player_id,
          saveslot_get_leaderboard(client, "b", NULL, &list))

static const struct {
    const char *name;
    void *(*make)(saveslot_client *client);
} calls[] = {
    {"load", load},
    {"download", download},
    {"save", save},
    {"slots", slots},
    {"delete", delete_slot},
    {"sign_in", sign_in},
    {"progress", progress},
    {"sessions", sessions},
    {"stats", stats},
    {"achievements", achievements},
    {"journals", journals},
    {"settings", settings},
    {"leaderboard", leaderboard},
};

/* A bad reply is never blamed on the caller, and only the server's own word means "no save". */
static void check_problem(const saveslot_problem *problem)
{
    saveslot_status status = problem->status;
    holds(problem->code && problem->detail && (!problem->json || is_object(problem->json)));
    if (status > SAVESLOT_BAD_REPLY)
        broken(__FILE__, __LINE__, problem->detail);
    if (status == SAVESLOT_NO_SAVE || status == SAVESLOT_CONFLICT ||
        status == SAVESLOT_SIGN_IN_NEEDED)
        holds(problem->json);
    if (problem->head)
        check_version(problem->head);
}

static void check_input(struct bytes input)
{
    const char *name = take_line(&input);
    size_t chosen = 0;
    while (chosen + 1 < COUNT(calls) && strcmp(calls[chosen].name, name) != 0)
        chosen++;
    saveslot_client *client;
    saveslot_options options = {.resume_timeout_ms = -1, .host.http = script_http};
    holds(saveslot_open(&options, &client) == SAVESLOT_OK);
    script_play(input);
    void *result = calls[chosen].make(client);
    holds(!result == (saveslot_last_problem(client)->status != SAVESLOT_OK));
    check_problem(saveslot_last_problem(client));
    saveslot_free(result);
    saveslot_close(client);
}

const struct target replies = {"replies", false, 3000, prepare, check_input};
