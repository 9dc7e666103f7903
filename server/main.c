#include "server/api/api.h"
#include "server/commands.h"
#include "server/http/problem.h"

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
        putchar('\n');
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
    const char *help;
} commands[] = {
    {"serve", command_serve, "Serve the API. This is the default."},
    {"maintain", command_maintain, "Run every background job now, to the end."},
    {"health", command_health, "Succeed if the server at --listen is ready."},
    {"routes", command_routes, "List the API's routes."},
    {"problems", command_problems, "List the API's error codes."},
    {"version", command_version, "Print the version."},
    {"help", command_help, "Print this."},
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
        printf("  %-10s %s\n", commands[i].name, commands[i].help);
    printf("\nOptions:\n");
    config_describe(stdout);
    return true;
}

static int run(struct config *config)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i].name, config->command ? config->command : "serve") == 0)
            return commands[i].run(config) ? 0 : 1;
    fprintf(stderr, "saveslotd: unknown command \"%s\"; see --help\n", config->command);
    return 2;
}

int main(int count, char **arguments)
{
    signal(SIGPIPE, SIG_IGN);
    json_object_seed(0);
    if (sodium_init() < 0)
        return 1;
    struct config config;
    int status = config_read(&config, count, arguments) ? run(&config) : 2;
    config_free(&config);
    return status;
}
