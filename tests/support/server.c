#include "tests/support/server.h"

#include "tests/support/files.h"
#include "tests/support/runner.h"
#include "tests/support/sql.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct server *shared;
static struct server *started_by_test;

static void spawn(struct server *server)
{
    const struct server_options *options = &server->options;
    struct command command = {.argv = {built("saveslotd")}};
    const char **argument = command.argv + 1;
    *argument++ = "--listen";
    *argument++ = textf("127.0.0.1:%d", server->port);
    *argument++ = options->data ? "--data" : "--database";
    *argument++ = options->data ? options->data : server->database;
    if (!options->rate_limit) {
        *argument++ = "--rate-limit";
        *argument++ = "off";
    }
    memcpy(argument, options->flags, sizeof options->flags);

    const char **variable = command.env;
    if (!options->no_admin_token)
        *variable++ = "SAVESLOT_ADMIN_TOKEN=" ADMIN_TOKEN;
    memcpy(variable, options->env, sizeof options->env);
    server->process = process_start(&command);
    server->running = true;
}

struct server *server_launch(struct server_options options)
{
    struct server *server = keep(calloc(1, sizeof *server));
    server->options = options;
    if (options.data)
        server->database = textf("postgresql://saveslot@/saveslot?host=%s/postgres", options.data);
    else
        server->database = options.database ? options.database : shared_server()->database;
    server->next = started_by_test;
    started_by_test = server;
    spawn(server);
    return server;
}

static bool read_port(struct server *server)
{
    static const char announcement[] = "saveslot is listening on http://127.0.0.1:";
    require(process_is_running(server->process), "saveslotd did not start:\n%s",
            server_log(server));
    const char *line = strstr(file_read(server->process.out_path).data, announcement);
    if (!line || !strchr(line, '\n'))
        return false;
    server->port = (int)strtol(line + strlen(announcement), NULL, 10);
    return true;
}

struct server *server_await(struct server *server)
{
    eventually(read_port(server));
    server->url = textf("http://127.0.0.1:%d", server->port);
    return server;
}

struct server *server_start_node(void)
{
    return server_start(.database = shared_server()->database);
}

struct outcome server_end(struct server *server, int signal_number)
{
    require(server->running, "the server has already ended");
    server->running = false;
    return process_end(server->process, signal_number);
}

void server_stop(struct server *server)
{
    expect_exit(server_end(server, SIGTERM), 0);
}

void server_kill(struct server *server)
{
    expect_exit(server_end(server, SIGKILL), 128 + SIGKILL);
}

void server_restart(struct server *server)
{
    require(!server->running, "stop or kill the server first");
    spawn(server);
    server_await(server);
}

void server_maintain(const struct server *server)
{
    expect_exit(run(built("saveslotd"), "maintain", "--database", server->database), 0);
}

const char *server_log(const struct server *server)
{
    return file_read(server->process.err_path).data;
}

struct server *shared_server(void)
{
    require(shared, "this program's main() must call run_tests_with_server()");
    return shared;
}

void use_own_database(void)
{
    shared = server_start(.database = database_create());
}

void shared_server_start(void)
{
    shared = server_start(.data = temp_folder());
    started_by_test = NULL;
}

void servers_stop_all(void)
{
    for (struct server *server = started_by_test; server; server = server->next)
        if (server->running)
            server_stop(server);
}
