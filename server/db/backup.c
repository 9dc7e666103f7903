/* Only the tables are backed up: a server installs its own functions whenever it connects. */
#include "server/db/backup.h"

#include "server/base/embedded.h"
#include "server/base/log.h"
#include "server/db/connect.h"
#include "server/db/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How PostgreSQL's client programs reach the database. */
struct client {
    struct programs programs;
    char *target; /* the option that names the database, with no secret in it */
};

static void print_setting(FILE *output, const PQconninfoOption *option)
{
    fprintf(output, " %s='", option->keyword);
    for (const char *c = option->val; *c; c++)
        fprintf(output, strchr("'\\", *c) ? "\\%c" : "%c", *c);
    fputc('\'', output);
}

/* Any user can read a command line, so the password goes in the environment. */
static bool name_target(struct client *client, const char *url, const PGconn *connection)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    size_t size;
    FILE *output = options ? open_memstream(&client->target, &size) : NULL;
    if (output) {
        fputs("--dbname=connect_timeout=5 target_session_attrs=read-write", output);
        for (const PQconninfoOption *option = options; option->keyword; option++)
            if (option->val && *option->dispchar != '*')
                print_setting(output, option);
    }
    PQconninfoFree(options);
    return output && fclose(output) == 0 && setenv("PGPASSWORD", PQpass(connection), 1) == 0;
}

static bool client_open(struct client *client, const char *url)
{
    *client = (struct client){0};
    PGconn *connection = db_connect_bare(url);
    bool is_open = connection &&
                   programs_find_clients(&client->programs, PQserverVersion(connection) / 10000) &&
                   name_target(client, url, connection);
    PQfinish(connection);
    return is_open;
}

/* Starts a program that dies if we do. It reports its own failures, on standard error. */
static pid_t start(const struct client *client, const char *const arguments[], int input,
                   int output)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", client->programs.directory, arguments[0]);
    pid_t child = fork();
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0) {
        signal(SIGPIPE, SIG_DFL);
        execv(path, (char *const *)arguments);
    }
    if (child <= 0)
        log_line("cannot run %s: %s", path, strerror(errno));
    if (child == 0)
        _exit(127);
    return child;
}

bool backup_write(const char *url, int output)
{
    struct client client;
    bool succeeded = client_open(&client, url);
    /* The content is compressed already; the lightest level undoes pg_dump's hex. */
    const char *const dump[] = {"pg_dump",           "--format=custom", "--compress=1",
                                "--schema=saveslot", "--strict-names",  "--no-unlogged-table-data",
                                "--no-password",     client.target,     NULL};
    succeeded = succeeded && programs_await(start(&client, dump, STDIN_FILENO, output));
    free(client.target);
    return succeeded;
}

/*
 * One psql runs our opening, the backup's statements, and our closing. Only the closing commits, so
 * a backup that turns out to be cut short or damaged leaves the database as it was.
 */
static bool replay(const struct client *client, int input)
{
    char known[48];
    snprintf(known, sizeof known, "--set=known_schema=%ld", embedded_migration_count());
    const char *const psql[] = {"psql",
                                "--no-psqlrc",
                                "--quiet",
                                "--no-password",
                                "--output=/dev/null",
                                "--set=ON_ERROR_STOP=1",
                                "--set=SHOW_CONTEXT=never",
                                known,
                                client->target,
                                NULL};
    const char *const unpack[] = {
        "pg_restore",      "--format=custom",  "--schema=saveslot", "--no-owner",
        "--no-privileges", "--no-tablespaces", "--file=-",          NULL};
    int script[2];
    if (pipe2(script, O_CLOEXEC) != 0)
        return false;
    pid_t session = start(client, psql, script[0], STDOUT_FILENO);
    close(script[0]);
    bool is_sent = dprintf(script[1], "%s", embedded_restore_opening) > 0 &&
                   programs_await(start(client, unpack, input, script[1])) &&
                   dprintf(script[1], "%s", embedded_restore_closing) > 0;
    close(script[1]);
    return programs_await(session) && is_sent;
}

bool backup_restore(const char *url, int input)
{
    struct client client;
    bool succeeded = client_open(&client, url) && replay(&client, input);
    free(client.target);
    return succeeded;
}
