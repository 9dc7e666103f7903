#include "server/api/api.h"
#include "server/commands.h"
#include "server/http/problem.h"

#include <curl/curl.h>
#include <jansson.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>

static bool command_health(struct config *config)
{
    return endpoint_is_ready(&config->listen);
}

static bool command_routes(struct config *config)
{
    (void)config;
    static const char *const access[] = {"open", "player", "admin"};
    for (const struct route *route = api_routes; route < api_routes + api_route_count; route++) {
        printf("%s %s %s ", route->method, route->pattern, access[route->access]);
        for (const char *c = route->query ? route->query : "-"; *c; c++)
            putchar(*c == ' ' ? ',' : *c);
        printf("\t%s\n", route->audit ? route->audit : route->traits & ONLY_READS ? "(reads)" : "");
    }
    return true;
}

static bool command_problems(struct config *config)
{
    (void)config;
    for (size_t i = 0; i < problem_count; i++)
        printf("%s %u\n", problems[i].code, problems[i].status);
    return true;
}

static bool command_version(struct config *config)
{
    (void)config;
    return puts("saveslotd " SAVESLOT_VERSION) >= 0;
}

static bool command_help(struct config *config);

static const struct command {
    const char *name;
    bool (*run)(struct config *config);
    const char *operand; /* the word that must follow, if any */
    const char *help;
} commands[] = {
    {"serve", command_serve, NULL, "Serve the API. This is the default."},
    {"maintain", command_maintain, NULL, "Run every background job now, to the end."},
    {"backup", command_backup, "FILE", "Write all the data to FILE, or with - to standard output."},
    {"restore", command_restore, "FILE", "Fill an empty database from FILE, or standard input."},
    {"nightly", command_nightly, NULL, "Take the nightly backups of --database, without serving."},
    {"test-restore", command_test_restore, NULL, "Restore the latest backup aside, and check it."},
    {"recover", command_recover, "TIME",
     "Bring back --ship-to's saves as they were at TIME, or `latest`."},
    {"go-live", command_go_live, NULL,
     "Let this database write to --ship-to and --cold-to, after a restore."},
    {"bring-back", command_bring_back, NULL, "Move all cold content back into the database."},
    {"upgrade-postgresql", command_upgrade_postgresql, NULL,
     "Move the private PostgreSQL to the newest version installed."},
    {"check", command_check, NULL, "Verify every stored file, reference and count."},
    {"new-token", command_new_token, NULL, "Replace the first start's admin token, and print it."},
    {"health", command_health, NULL, "Succeed if the server at --listen is ready."},
    {"routes", command_routes, NULL, "List the API's routes."},
    {"problems", command_problems, NULL, "List the API's error codes."},
    {"version", command_version, NULL, "Print the version."},
    {"help", command_help, NULL, "Print this."},
};
enum {
    COMMAND_COUNT = sizeof commands / sizeof *commands
};

static bool command_help(struct config *config)
{
    (void)config;
    printf("saveslotd, a save server for games\n\nUsage: saveslotd [COMMAND] [OPTION...]\n\n"
           "Commands:\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("  %s %-*s %s\n", commands[i].name, 18 - (int)strlen(commands[i].name),
               commands[i].operand ? commands[i].operand : "", commands[i].help);
    printf("\nOptions:\n");
    config_describe(stdout);
    return true;
}

static int run_command(const struct command *command, struct config *config)
{
    if (!command->operand == !config->file || command->run == command_help)
        return command->run(config) ? 0 : 1;
    fprintf(stderr, "saveslotd: %s %s%s; see --help\n", command->name,
            command->operand ? "needs a " : "takes only options",
            command->operand ? command->operand : "");
    return 2;
}

static int run(struct config *config)
{
    if (*config->cold_to.path)
        bucket_use(&config->cold_to, config->cold_ca);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i].name, config->command ? config->command : "serve") == 0)
            return run_command(&commands[i], config);
    fprintf(stderr, "saveslotd: unknown command \"%s\"; see --help\n", config->command);
    return 2;
}

int main(int count, char **arguments)
{
    signal(SIGPIPE, SIG_IGN);
    json_object_seed(0);
    if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return 1;
    struct config config;
    int status = config_read(&config, count, arguments) ? run(&config) : 2;
    config_free(&config);
    return status;
}
