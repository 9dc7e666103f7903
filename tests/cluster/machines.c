#include "tests/cluster/machines.h"

#include "tests/faults/postmaster.h"

#include <libpq-fe.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    require(bind(probe, (struct sockaddr *)&address, size) == 0 &&
                getsockname(probe, (struct sockaddr *)&address, &size) == 0,
            "no port is free");
    close(probe);
    return ntohs(address.sin_port);
}

/* Starts one of PostgreSQL's programs, which refuse to run as root, on a cluster. */
#define start_on(postgres, ...) start_program(postgres, (const char *[]){__VA_ARGS__, NULL})
#define run_on(postgres, ...) expect_exit(process_wait(start_on(postgres, __VA_ARGS__)), 0)

static struct process start_program(const struct postgres *postgres, const char *const arguments[])
{
    struct command command = {.argv = {"setpriv", "--reuid=nobody", "--regid=65534",
                                       "--clear-groups", "--pdeathsig=keep"},
                              .env = {textf("PGDATA=%s", postgres->folder)},
                              .folder = "/"};
    const char **argument = command.argv + (geteuid() == 0 ? 5 : 0);
    const char *folder = expect_exit(run("pg_config", "--bindir"), 0).out.data;
    *argument++ = textf("%.*s/%s", (int)strcspn(folder, "\n"), folder, *arguments++);
    while (*arguments)
        *argument++ = *arguments++;
    *argument = NULL;
    return process_start(&command);
}

static struct postgres postgres_place(void)
{
    struct postgres postgres = {.folder = temp_folder(), .port = free_port()};
    postgres.url = textf("postgresql://saveslot@127.0.0.1:%d/postgres", postgres.port);
    expect_exit(run("chmod", "700", postgres.folder), 0);
    if (geteuid() == 0)
        expect_exit(run("chown", "nobody", postgres.folder), 0);
    return postgres;
}

static struct postgres postgres_start(struct postgres postgres)
{
    postgres.process = start_on(&postgres, "postgres", textf("--port=%d", postgres.port),
                                "--listen_addresses=127.0.0.1", "--unix_socket_directories=");
    eventually(PQping(postgres.url) == PQPING_OK);
    return postgres;
}

static const char *ask(const struct postgres *postgres, const char *statement)
{
    return sql(&(struct server){.database = postgres->url}, statement);
}

struct postgres primary_start(void)
{
    struct postgres primary = postgres_place();
    run_on(&primary, "initdb", "--username=saveslot", "--auth=trust", "--encoding=UTF8",
           "--locale=C");
    return postgres_start(primary);
}

struct postgres standby_start(const struct postgres *primary)
{
    struct postgres standby = postgres_place();
    run_on(&standby, "pg_basebackup", "-D", standby.folder, "--write-recovery-conf",
           "--checkpoint=fast", "--dbname", primary->url);
    return postgres_start(standby);
}

void primary_require_standby(const struct postgres *primary)
{
    ask(primary, "ALTER SYSTEM SET synchronous_standby_names = '*'");
    ask(primary, "SELECT pg_reload_conf()");
    eventually(strcmp(ask(primary, "SELECT sync_state FROM pg_stat_replication"), "sync") == 0);
}

void standby_promote(const struct postgres *standby)
{
    ck_assert_str_eq(ask(standby, "SELECT pg_promote()"), "t");
}

void postgres_freeze(const struct postgres *postgres)
{
    postmaster_freeze(postgres->process.pid);
}

void postgres_kill(const struct postgres *postgres)
{
    postmaster_kill(postgres->process.pid);
    process_wait(postgres->process);
}

void postgres_stop(const struct postgres *postgres)
{
    expect_exit(process_end(postgres->process, SIGINT), 0);
}

void postgres_tidy(const struct postgres *postgres)
{
    /* Starting on its files does that, once its last process has gone. */
    eventually(process_wait(start_on(postgres, "postgres", "--single", "-F", "template1")).status ==
               0);
}

struct balancer balancer_start(const struct server *first, const struct server *second)
{
    const char *folder = temp_folder();
    const char *on_loopback = text_replace(file_read("docker/Caddyfile").data, "admin off",
                                           "admin off\n\tdefault_bind 127.0.0.1");
    file_write(textf("%s/Caddyfile", folder), bytes_of(on_loopback));

    struct balancer balancer = {.url = textf("http://127.0.0.1:%d", free_port())};
    balancer.process = process_start(&(struct command){
        .argv = {"caddy", "run"},
        .env = {textf("DOMAIN=%s", balancer.url),
                textf("SERVERS=127.0.0.1:%d 127.0.0.1:%d", first->port, second->port),
                textf("XDG_CONFIG_HOME=%s", folder), textf("XDG_DATA_HOME=%s", folder)},
        .folder = folder});
    struct caller visitor = {.url = balancer.url};
    eventually(call(visitor, "GET /readyz", .may_fail = true).status == 200);
    return balancer;
}
