#include "server/db/recovery.h"

#include "server/base/folder.h"
#include "server/base/log.h"
#include "server/db/connect.h"

#include <fcntl.h>
#include <unistd.h>

static bool set_password(const char *url, const char *password)
{
    PGconn *connection = db_connect_bare(url);
    char *hash = connection
                     ? PQencryptPasswordConn(connection, password, "saveslot", "scram-sha-256")
                     : NULL;
    char statement[512];
    snprintf(statement, sizeof statement, "ALTER ROLE saveslot PASSWORD '%s'", hash ? hash : "");
    PGresult *result = hash ? PQexec(connection, statement) : NULL;
    bool is_set = PQresultStatus(result) == PGRES_COMMAND_OK;
    if (!is_set)
        log_line("cannot set the database's password: %s", PQerrorMessage(connection));
    PQclear(result);
    PQfreemem(hash);
    PQfinish(connection);
    return is_set;
}

/* In a container, the log's file goes when the command ends. */
static void show_end_of_log(int data_folder)
{
    char end[1500];
    int log = openat(data_folder, "postgres.log", O_RDONLY | O_CLOEXEC);
    if (log < 0)
        return;
    lseek(log, -(off_t)sizeof end, SEEK_END);
    ssize_t size = read(log, end, sizeof end);
    if (size > 0)
        fwrite(end, 1, (size_t)size, stderr);
    close(log);
}

/* The log may end sooner than the operator expects, if some of it was dropped. */
static void show_moment_reached(const char *url)
{
    PGconn *connection = db_connect_bare(url);
    PGresult *result = PQexec(connection, "SELECT to_char(moment AT TIME ZONE 'UTC',"
                                          " 'YYYY-MM-DD\"T\"HH24:MI:SS\"Z\"')"
                                          " FROM pg_last_xact_replay_timestamp() moment");
    if (PQntuples(result) == 1 && !PQgetisnull(result, 0, 0))
        printf("The last write that was recovered is from %s.\n", PQgetvalue(result, 0, 0));
    PQclear(result);
    PQfinish(connection);
}

static bool replay(struct postmaster *postmaster, const char *password)
{
    /* Then it takes no connection until the replay is over. */
    static const char *const settings[] = {"--hot_standby=off", NULL};
    postmaster->settings = settings;
    struct programs *programs = &postmaster->programs;
    long version = programs_version_needed(programs->data_folder, postmaster->folder);
    if (!programs_find(programs, "initdb", version, version)) {
        log_line("the backup is of PostgreSQL %ld: install that version", version);
        return false;
    }
    bool is_replayed = postmaster_start(postmaster, UNSHARED_PORT);
    if (is_replayed)
        show_moment_reached(postmaster->url);
    else
        show_end_of_log(programs->data_folder);
    bool is_ready = is_replayed && (!password || set_password(postmaster->url, password));
    return postmaster_close(postmaster) && is_ready;
}

bool recovery_run(struct postmaster *postmaster, struct shipping shipping, const char *until,
                  const char *password)
{
    if (!postmaster_make_folder(postmaster))
        return false;
    shipping.cluster =
        openat(postmaster->programs.data_folder, postmaster->folder, O_RDONLY | O_CLOEXEC);
    bool is_recovered = shipping_restore(&shipping, until) && replay(postmaster, password);
    if (is_recovered)
        folder_delete(shipping.cluster, SHIPPING_FOLDER);
    close(shipping.cluster);
    return is_recovered;
}
