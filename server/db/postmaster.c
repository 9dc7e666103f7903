/*
 * A cluster's socket is in its folder. We reach it through /proc/self/fd, since the folder's path
 * may be too long for a socket's address.
 */
#include "server/db/postmaster.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool postmaster_failed(const struct postmaster *postmaster, const char *what)
{
    log_line("cannot %s in %s: %s", what, postmaster->data_path, strerror(errno));
    return false;
}

static bool program_failed(const struct postmaster *postmaster, const char *what)
{
    log_line("PostgreSQL could not %s: see %s/postgres.log", what, postmaster->data_path);
    return false;
}

/*
 * PostgreSQL refuses to run as root, so root's cluster goes to the data folder's owner, or else to
 * `postgres` or `nobody`.
 */
static bool set_folder_owner(int data_folder, const char *folder)
{
    struct stat owner;
    if (geteuid() != 0)
        return true;
    if (fstat(data_folder, &owner) == 0 && owner.st_uid != 0)
        return fchownat(data_folder, folder, owner.st_uid, owner.st_gid, AT_SYMLINK_NOFOLLOW) == 0;
    const struct passwd *account = getpwnam("postgres");
    if (!account)
        account = getpwnam("nobody");
    return account && fchownat(data_folder, folder, account->pw_uid, account->pw_gid, 0) == 0;
}

bool postmaster_make_folder(const struct postmaster *postmaster)
{
    int data_folder = postmaster->programs.data_folder;
    return ((mkdirat(data_folder, postmaster->folder, 0700) == 0 || errno == EEXIST) &&
            set_folder_owner(data_folder, postmaster->folder)) ||
           postmaster_failed(postmaster, "create the database's folder");
}

bool postmaster_create(struct postmaster *postmaster)
{
    const struct programs *programs = &postmaster->programs;
    if (!postmaster_make_folder(postmaster))
        return false;

    const char *const initdb[] = {"initdb",
                                  "--data-checksums",
                                  "--username=saveslot",
                                  "--encoding=UTF8",
                                  "--locale=C",
                                  "--auth=trust",
                                  NULL};
    const char *const single[] = {"postgres", "--single", "template1", NULL};
    return (programs_run(programs, postmaster->folder, initdb, "") &&
            programs_run(programs, postmaster->folder, single, "CREATE DATABASE saveslot\n")) ||
           program_failed(postmaster, "create its files");
}

bool postmaster_locate(struct postmaster *postmaster, int port)
{
    postmaster->port = port;
    postmaster->socket_folder =
        openat(postmaster->programs.data_folder, postmaster->folder, O_PATH);
    if (postmaster->socket_folder < 0)
        return postmaster_failed(postmaster, "open the database's folder");
    snprintf(postmaster->url, sizeof postmaster->url,
             "host=/proc/self/fd/%d port=%d user=saveslot dbname=saveslot",
             postmaster->socket_folder, port);
    return true;
}

bool postmaster_launch(struct postmaster *postmaster)
{
    char port[16];
    snprintf(port, sizeof port, "--port=%d", postmaster->port);
    const char *postgres[PROGRAMS_MAX_ARGUMENTS] = {"postgres",
                                                    "-k",
                                                    PROGRAMS_CLUSTER_PATH,
                                                    "--listen_addresses=",
                                                    port,
                                                    "--cluster_name=saveslot",
                                                    "--log_checkpoints=off",
                                                    "--fsync=on"};
    size_t count = 0;
    while (postgres[count])
        count++;
    for (const char *const *setting = postmaster->settings; setting && *setting; setting++)
        postgres[count++] = *setting;
    postmaster->pid = programs_start(&postmaster->programs, postmaster->folder, postgres, "");
    return postmaster->pid > 0 || program_failed(postmaster, "start");
}

/* Recovery after a crash takes as long as it takes, and each try is a line in the log. */
bool postmaster_start(struct postmaster *postmaster, int port)
{
    if (!postmaster_locate(postmaster, port) || !postmaster_launch(postmaster))
        return false;
    for (int pause_ms = 10; PQping(postmaster->url) != PQPING_OK;
         pause_ms += pause_ms < 1000 ? pause_ms / 10 : 0) {
        if (waitpid(postmaster->pid, NULL, WNOHANG) != 0) {
            postmaster->pid = 0;
            return program_failed(postmaster, "start");
        }
        clock_sleep_ms(pause_ms);
    }
    return true;
}

bool postmaster_close(struct postmaster *postmaster)
{
    bool has_ended = postmaster->pid > 0 && kill(postmaster->pid, SIGINT) == 0 &&
                     programs_await(postmaster->pid);
    if (*postmaster->url)
        close(postmaster->socket_folder);
    postmaster->pid = 0;
    *postmaster->url = '\0';
    return has_ended;
}
