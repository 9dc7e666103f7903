/* Only the tables are backed up: a server installs its own functions whenever it connects. */
#include "server/db/backup.h"

#include "server/base/embedded.h"
#include "server/base/log.h"
#include "server/db/archive.h"
#include "server/db/cold_section.h"
#include "server/db/connect.h"
#include "server/db/patience.h"
#include "server/db/programs.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    RECORD_LIMIT_MS = 5000
};

/* How PostgreSQL's client programs reach the database. */
struct client {
    struct programs programs;
    char *target; /* the option that names the database, with no secret in it */
    char *password;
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
    return output && fclose(output) == 0 && (client->password = strdup(PQpass(connection)));
}

/* pg_dump refuses a database that is newer than itself, but any version can restore. */
static bool find_program(struct client *client, const char *name, long version)
{
    long oldest = strcmp(name, "pg_dump") == 0 ? version : OLDEST_POSTGRESQL;
    if (programs_find(&client->programs, name, version, version) ||
        programs_find(&client->programs, name, oldest, NEWEST_POSTGRESQL))
        return true;
    log_line("%s %ld or later is not installed: install PostgreSQL %ld's client programs", name,
             oldest, version);
    return false;
}

/* Close the client whether or not this succeeds. */
static bool client_open(struct client *client, const char *url, const char *program)
{
    *client = (struct client){0};
    PGconn *connection = db_connect_bare(url);
    bool is_open = connection &&
                   find_program(client, program, PQserverVersion(connection) / 10000) &&
                   name_target(client, url, connection);
    PQfinish(connection);
    return is_open;
}

static void client_close(struct client *client)
{
    free(client->target);
    free(client->password);
}

static pid_t start(const struct client *client, const char *const arguments[], int input,
                   int output)
{
    return programs_start_client(&client->programs, arguments, client->password, input, output);
}

/* `snapshot` is pg_dump's option for one, or NULL. */
static pid_t start_dump(const char *url, const char *snapshot, int output)
{
    struct client client;
    bool is_open = client_open(&client, url, "pg_dump");
    /* The content is compressed already; the lightest level undoes pg_dump's hex. */
    const char *const dump[] = {"pg_dump",        "--format=custom",
                                "--compress=1",   "--schema=saveslot",
                                "--strict-names", "--no-unlogged-table-data",
                                "--no-password",  client.target,
                                snapshot,         NULL};
    pid_t child = is_open ? start(&client, dump, STDIN_FILENO, output) : -1;
    client_close(&client);
    return child;
}

pid_t backup_start(const char *url, int output)
{
    return start_dump(url, NULL, output);
}

static FILE *open_stream(int descriptor, const char *mode)
{
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = fdopen(copy, mode);
    if (!stream && copy >= 0)
        close(copy);
    return stream;
}

/* Begins a transaction, and gives the option with which pg_dump sees the same rows. */
static bool share_snapshot(PGconn *connection, char *option, size_t size)
{
    PGresult *result = PQexec(connection, "SET statement_timeout = 0;"
                                          "SET idle_in_transaction_session_timeout = 0;"
                                          "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                                          "SELECT pg_export_snapshot()");
    bool is_shared = PQntuples(result) == 1;
    if (is_shared)
        snprintf(option, size, "--snapshot=%s", PQgetvalue(result, 0, 0));
    else
        log_line("cannot take a snapshot: %s", PQerrorMessage(connection));
    PQclear(result);
    return is_shared;
}

bool backup_write(const char *url, int output)
{
    char snapshot[80];
    PGconn *connection = db_connect_bare(url);
    FILE *stream = open_stream(output, "w");
    bool is_written = connection && stream &&
                      share_snapshot(connection, snapshot, sizeof snapshot) &&
                      cold_section_write(connection, stream);
    is_written = stream && fclose(stream) == 0 && is_written &&
                 programs_await(start_dump(url, snapshot, output));
    PQfinish(connection);
    return is_written;
}

/*
 * Whether a statement gives a row. It must not migrate: this may be the backup before an upgrade.
 */
static bool gives_row(const char *url, const char *statement, const char *kind)
{
    PGconn *connection = db_connect_bare(url);
    bool is_answered = connection &&
                       PQsendQueryParams(connection, statement, 1, NULL, &kind, NULL, NULL, 0) &&
                       !await_result(connection, url, RECORD_LIMIT_MS);
    PGresult *result = is_answered ? PQgetResult(connection) : NULL;
    bool has_row = PQntuples(result) > 0 && !await_result(connection, url, RECORD_LIMIT_MS);
    PQclear(result);
    PQfinish(connection);
    return has_row;
}

bool backup_record(const char *url, const char *kind)
{
    return gives_row(url,
                     "INSERT INTO saveslot.backups VALUES ($1, now())"
                     " ON CONFLICT (kind) DO UPDATE SET made_at = now() RETURNING kind",
                     kind);
}

bool backup_is_recorded(const char *url, const char *kind)
{
    return gives_row(url, "SELECT kind FROM saveslot.backups WHERE kind = $1", kind);
}

bool backup_is_behind(const char *url, const char *log_file)
{
    return gives_row(url,
                     "SELECT ours FROM pg_walfile_name(pg_current_wal_insert_lsn()) ours"
                     " WHERE ours <= $1 COLLATE \"C\"",
                     log_file);
}

bool backup_has_claim(const char *url)
{
    return gives_row(url, "SELECT $1::text FROM saveslot.live WHERE claim IS NOT NULL", "");
}

struct feed {
    FILE *input;
    int output; /* which the feeder closes */
};

/* If this stops short, pg_restore meets the end of its input and fails. */
static void *feed_archive(void *context)
{
    const struct feed *feed = context;
    FILE *output = open_stream(feed->output, "w");
    close(feed->output);
    if (output) {
        archive_copy(feed->input, output);
        fclose(output);
    }
    return NULL;
}

/* Writes an archive's statements: input | archive_copy | pg_restore | archive_copy_script. */
static bool unpack(const struct client *client, FILE *input, FILE *output)
{
    const char *const pg_restore[] = {
        "pg_restore",      "--format=custom",  "--schema=saveslot", "--no-owner",
        "--no-privileges", "--no-tablespaces", "--file=-",          NULL};
    int archive[2] = {-1, -1}, script[2] = {-1, -1};
    bool has_pipes = pipe2(archive, O_CLOEXEC) == 0 && pipe2(script, O_CLOEXEC) == 0;
    pid_t child = has_pipes ? start(client, pg_restore, archive[0], script[1]) : -1;
    close(archive[0]);
    close(script[1]);

    struct feed feed = {input, archive[1]};
    pthread_t feeder;
    bool is_fed = pthread_create(&feeder, NULL, feed_archive, &feed) == 0;
    if (!is_fed)
        close(feed.output);
    FILE *statements = open_stream(script[0], "r");
    close(script[0]);
    bool is_copied = statements && archive_copy_script(statements, output);
    if (statements)
        fclose(statements);
    if (is_fed)
        pthread_join(feeder, NULL);
    return programs_await(child) && is_copied;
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
    int script[2];
    if (pipe2(script, O_CLOEXEC) != 0)
        return false;
    pid_t session = start(client, psql, script[0], STDOUT_FILENO);
    close(script[0]);
    FILE *backup = open_stream(input, "r");
    FILE *output = open_stream(script[1], "w");
    close(script[1]);
    bool is_sent = backup && output && fputs(embedded_restore_opening, output) >= 0 &&
                   fflush(output) == 0 && cold_section_read(backup, output) &&
                   unpack(client, backup, output) && fputs(embedded_restore_closing, output) >= 0;
    is_sent = output && fclose(output) == 0 && is_sent;
    if (backup)
        fclose(backup);
    return programs_await(session) && is_sent;
}

bool backup_restore(const char *url, int input)
{
    struct client client;
    bool succeeded = client_open(&client, url, "pg_restore") && replay(&client, input);
    client_close(&client);
    return succeeded;
}

bool backup_copy(const char *source_url, const char *target_url)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t dump = backup_start(source_url, ends[1]);
    close(ends[1]);
    bool is_restored = dump > 0 && backup_restore(target_url, ends[0]);
    close(ends[0]);
    return programs_await(dump) && is_restored;
}
