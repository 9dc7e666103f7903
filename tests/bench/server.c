#include "tests/bench/server.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* On disk, since /tmp is often memory, where a commit costs nothing. */
#define FOLDER_TEMPLATE "/var/tmp/saveslot-bench-XXXXXX"

static char folder[sizeof FOLDER_TEMPLATE];
static volatile pid_t running_pid;

/* `command` is NULL to serve. */
static pid_t spawn(const struct server *server, const char *command, int output)
{
    pid_t pid = fork();
    if (pid < 0)
        die("fork: %s", strerror(errno));
    if (pid > 0)
        return pid;
    const struct options *options = server->options;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    setenv("SAVESLOT_LISTEN", "127.0.0.1:0", 1);
    setenv("SAVESLOT_RATE_LIMIT", "off", 1);
    setenv("SAVESLOT_ADMIN_TOKEN", server->admin_token, 1);
    unsetenv("SAVESLOT_DATABASE_FILE");
    unsetenv(options->database ? "SAVESLOT_DATA" : "SAVESLOT_DATABASE");
    setenv(options->database ? "SAVESLOT_DATABASE" : "SAVESLOT_DATA",
           options->database ? options->database : folder, 1);
    execl(options->saveslotd, options->saveslotd, command, (char *)NULL);
    perror(options->saveslotd);
    _exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* With the server gone the next request fails, and that ends the benchmark through clean_up. */
static void interrupt(int signal_number)
{
    if (running_pid == 0)
        _exit(128 + signal_number);
    kill(running_pid, SIGTERM);
}

static void clean_up(void)
{
    if (running_pid == 0)
        return;
    kill(running_pid, SIGTERM);
    waitpid(running_pid, NULL, 0);
    running_pid = 0;
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void read_address(struct server *server, int input)
{
    /* The stream stays open, so that the server can go on printing. */
    static FILE *stream;
    if (stream)
        fclose(stream);
    stream = fdopen(input, "r");
    char line[256];
    while (stream && fgets(line, sizeof line, stream))
        if (sscanf(line, "saveslot is listening on %63s", server->url) == 1)
            return;
    die("%s did not start", server->options->saveslotd);
}

struct server server_start(const struct options *options)
{
    struct server server = {options, folder, .admin_token = "ssa_"};
    unsigned char secret[24];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(server.admin_token + 4, sizeof server.admin_token - 4, secret, sizeof secret);

    int output[2];
    memcpy(folder, FOLDER_TEMPLATE, sizeof folder);
    if (!mkdtemp(folder) || pipe(output) != 0)
        die("%s: %s", folder, strerror(errno));
    atexit(clean_up);
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    running_pid = server.pid = spawn(&server, NULL, output[1]);
    close(output[1]);
    read_address(&server, output[0]);

    server.database_url = options->database
                              ? text_of("%s", options->database)
                              : text_of("host=%s/postgres user=saveslot dbname=saveslot", folder);
    server.database = PQconnectdb(server.database_url);
    if (PQstatus(server.database) != CONNECTION_OK)
        die("%s", PQerrorMessage(server.database));
    return server;
}

void server_stop(struct server *server)
{
    PQfinish(server->database);
    free(server->database_url);
    clean_up();
}

void server_maintain(const struct server *server)
{
    int status;
    if (waitpid(spawn(server, "maintain", STDERR_FILENO), &status, 0) < 0 || status != 0)
        die("saveslotd maintain failed");
}

static PGresult *query(const struct server *server, const char *sql, const char *parameter)
{
    PGresult *result =
        PQexecParams(server->database, sql, parameter ? 1 : 0, NULL, &parameter, NULL, NULL, 0);
    if (PQntuples(result) != 1)
        die("%s\n%s", sql, PQerrorMessage(server->database));
    return result;
}

double server_query(const struct server *server, const char *sql, const char *parameter)
{
    PGresult *result = query(server, sql, parameter);
    double number = strtod(PQgetvalue(result, 0, 0), NULL);
    PQclear(result);
    return number;
}

/* The value on the line "NAME : VALUE" of a file in /proc, or "" if it has none. */
static char *proc_value(const char *path, const char *name)
{
    FILE *stream = fopen(path, "r");
    if (!stream)
        die("%s: %s", path, strerror(errno));
    char line[256];
    char value[256] = "";
    while (!value[0] && fgets(line, sizeof line, stream))
        if (strncmp(line, name, strlen(name)) == 0)
            sscanf(line, "%*[^:]: %255[^\n]", value);
    fclose(stream);
    return text_of("%s", value);
}

void server_describe(const struct server *server)
{
    if (server_query(server,
                     "SELECT count(*) FROM pg_settings WHERE setting = 'off'"
                     " AND name IN ('fsync', 'synchronous_commit', 'full_page_writes')",
                     NULL) > 0)
        die("fsync, synchronous_commit and full_page_writes must be on");

    char *processor = proc_value("/proc/cpuinfo", "model name");
    double memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    PGresult *settings =
        query(server,
              "SELECT split_part(current_setting('server_version'), ' ', 1),"
              " string_agg(format('`%s=%s`', name, current_setting(name)), ', ')"
              " FROM unnest('{shared_buffers,max_wal_size,wal_compression,data_checksums,fsync,"
              "synchronous_commit}'::text[]) name",
              NULL);
    printf("%ld cores (%s), %.0f GiB of memory. PostgreSQL %s with %s.\n",
           sysconf(_SC_NPROCESSORS_ONLN), processor, memory_bytes / (double)(KIB * MIB),
           PQgetvalue(settings, 0, 0), PQgetvalue(settings, 0, 1));
    PQclear(settings);
    free(processor);
}

double peak_memory_mib(pid_t pid)
{
    char *path = text_of("/proc/%d/status", pid);
    char *kib = proc_value(path, "VmHWM");
    double mib = strtod(kib, NULL) / 1024;
    free(kib);
    free(path);
    return mib;
}
