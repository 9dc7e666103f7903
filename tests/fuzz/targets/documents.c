/*
 * The game document, through its handler and into PostgreSQL, where its checks are. It is either
 * stored, and then a player's calls work under it; or it is refused for a reason of our own.
 */
#include "server/base/text.h"
#include "tests/fuzz/served.h"

static struct served_player player;
static char *stored;

static void prepare(void)
{
    player = served_new_player();
    stored = strdup("{}");
    seed_text(
        "{'name':'Dungeon','strict':false,'settings':{'music':true,'keys':{'jump':['w',1.5]}}}");
    seed_text(
        "{'limits':{'file_bytes':1024,'stored_bytes':1e6,'upload_bytes':0,'slots':5,'files':9,"
        "'tombstones':2,'progress_rows':50,'token_idle_seconds':60,'signups_per_hour':3},"
        "'history':{'versions':3,'hours':0,'days':7,'displaced':1,'displaced_days':2}}");
    seed_text("{'strict':true,'stats':{'kills':{'increment_only':true,'max_change':500},'time':"
              "{'total':'min','min':0,'max':99.5,'default':3,'server_only':false}}}");
    seed_text("{'achievements':{'a':{'name':'A','description':'d','hidden':true},'b':{'when':["
              "{'achievement':'a'},{'journal':'beasts','state':'seen','at_least':1}]}}}");
    seed_text("{'achievements':{'a':{'when':[{'stat':'kills','at_least':10}]},'b':{'when':[{'stat':"
              "'time','scope':5,'at_least':1,'at_most':60}]},'c':{'when':[{'achievement':'b'}]}}}");
    seed_text("{'strict':true,'stats':{'kills':{},'time':{'total':'max'}},'leaderboards':{'top':{"
              "'name':'Top','stat':'kills'},'fast':{'stat':'time','scope':'5','order':'asc',"
              "'reset':'weekly'}}}");
}

static void serve(struct request *request, const char *method, const char *path, struct bytes body)
{
    served_begin(request, method, path);
    served_header(request, "Authorization", "Bearer " ADMIN_TOKEN);
    served_header(request, "Save-Player", player.id);
    spool_append(&request->body, body.data, body.size);
    served_handle(request);
    /* This is how the server words an error of PostgreSQL's own, such as a failed cast. */
    if (request->problem && strstr(request->problem, "\"detail\":\"A value can't be stored"))
        broken(__FILE__, __LINE__, request->problem);
}

static void play(void)
{
    static char update[] =
        "{\"stats\":[{\"name\":\"kills\",\"add\":7},{\"name\":\"time\",\"scope\":5,"
        "\"set\":9.5}],\"journal\":[{\"name\":\"beasts\",\"entry\":\"elf\"}]}";
    static const char *const paths[] = {"/v1/progress", "/v1/stats", "/v1/achievements",
                                        "/v1/settings", "/v1/leaderboards/top"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        struct request request = {0};
        serve(&request, i == 0 ? "POST" : "GET", paths[i],
              (struct bytes){update, i == 0 ? strlen(update) : 0});
        holds(request.problem || served_json(&request));
        served_end(&request);
    }
}

/* The refusal names a place. Its words, without the game's own names, tell which check it was. */
static void check_refusal(struct request *request)
{
    struct problem_code code = request_problem_code(request);
    holds(text_lists("invalid_json unknown_field invalid_game", code.text));
    json_t *problem = request_own_json(request, json_loads(request->problem, 0, NULL));
    const char *pointer = json_string_value(json_object_get(problem, "pointer"));
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    if (strcmp(code.text, "invalid_json") == 0)
        return;
    holds(pointer && *pointer == '/' && strncmp(detail, pointer, strlen(pointer)) == 0);
    const char *fault = detail + strlen(pointer);
    const char *key = strncmp(fault, " must be a", 10) == 0 ? strrchr(pointer, '/') : "";
    note_outcome(
        request_format(request, "%.4s%.2s%.*s", pointer, key, (int)strcspn(fault, "\":"), fault));
}

static void check_input(struct bytes input)
{
    struct request put = {0}, get = {0};
    serve(&put, "PUT", player.game_path, input);
    if (put.problem) {
        check_refusal(&put);
    } else {
        holds(put.reply.status == 200);
        free(stored);
        stored = strdup(text_after_bom(input.data, &input.size));
        play();
    }
    if (!put.problem || served_worker()->was_refused_in_sql) {
        serve(&get, "GET", player.game_path, (struct bytes){0});
        holds(strcmp(request_read(&get, spool_span(&get.reply.body)), stored) == 0);
    }
    served_end(&put);
    served_end(&get);
}

const struct target documents = {"documents", true, 300, prepare, check_input};
