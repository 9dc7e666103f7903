/*
 * The data folder holds postgres/ (the cluster and its socket) and postgres.log. We reach the
 * socket through /proc/self/fd, since the folder's path may be too long for a socket's address.
 */
#include "server/db/cluster.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/db/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct cluster {
    const char *path;
    int data_folder; /* locked for as long as we run the cluster */
    int cluster_folder;
    struct programs programs;
    pid_t postmaster;
    char url[96];
};

static bool failed(const struct cluster *cluster, const char *what)
{
    log_line("cannot %s in %s: %s", what, cluster->path, strerror(errno));
    return false;
}

static bool program_failed(const struct cluster *cluster, const char *what)
{
    log_line("PostgreSQL could not %s: see %s/postgres.log", what, cluster->path);
    return false;
}

static bool make_folders(const char *path)
{
    char *partial = strdup(path);
    if (!partial)
        return false;
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0755);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* PostgreSQL refuses to run as root, so root's cluster belongs to another account. */
static bool hand_over(const struct cluster *cluster, const char *folder)
{
    if (geteuid() != 0)
        return true;
    const struct passwd *account = getpwnam("postgres");
    if (!account)
        account = getpwnam("nobody");
    return account &&
           fchownat(cluster->data_folder, folder, account->pw_uid, account->pw_gid, 0) == 0;
}

/* Builds the cluster under another name, so that an interrupted start leaves no half of one. */
static bool create(struct cluster *cluster)
{
    static const char draft[] = "postgres.new";
    char draft_path[64];
    snprintf(draft_path, sizeof draft_path, "/proc/self/fd/%d/%s", cluster->data_folder, draft);
    nftw(draft_path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    if (mkdirat(cluster->data_folder, draft, 0700) != 0 || !hand_over(cluster, draft))
        return failed(cluster, "create the database's folder");

    const char *const initdb[] = {"initdb",
                                  "--data-checksums",
                                  "--username=saveslot",
                                  "--encoding=UTF8",
                                  "--locale=C",
                                  "--auth=trust",
                                  NULL};
    const char *const single[] = {"postgres", "--single", "template1", NULL};
    if (!programs_run(&cluster->programs, draft, initdb, "") ||
        !programs_run(&cluster->programs, draft, single, "CREATE DATABASE saveslot\n"))
        return program_failed(cluster, "create its files");
    if (renameat(cluster->data_folder, draft, cluster->data_folder, "postgres") != 0 ||
        fsync(cluster->data_folder) != 0)
        return failed(cluster, "create the database's folder");
    return true;
}

static bool start(struct cluster *cluster)
{
    const char *const postgres[] = {"postgres",
                                    "-k",
                                    PROGRAMS_CLUSTER_PATH,
                                    "--listen_addresses=",
                                    "--port=5432",
                                    "--cluster_name=saveslot",
                                    "--log_checkpoints=off",
                                    "--fsync=on",
                                    NULL};
    cluster->postmaster = programs_start(&cluster->programs, "postgres", postgres, "");
    return cluster->postmaster > 0 || program_failed(cluster, "start");
}

/* Recovery after a crash takes as long as it takes. */
static bool await_ready(struct cluster *cluster)
{
    while (PQping(cluster->url) != PQPING_OK) {
        if (waitpid(cluster->postmaster, NULL, WNOHANG) != 0) {
            cluster->postmaster = 0;
            return program_failed(cluster, "start");
        }
        clock_sleep_ms(10);
    }
    return true;
}

static bool find_socket(struct cluster *cluster)
{
    cluster->cluster_folder = openat(cluster->data_folder, "postgres", O_PATH);
    snprintf(cluster->url, sizeof cluster->url,
             "host=/proc/self/fd/%d port=5432 user=saveslot dbname=saveslot",
             cluster->cluster_folder);
    return cluster->cluster_folder >= 0 || failed(cluster, "open the database's folder");
}

static bool exists(const struct cluster *cluster)
{
    return faccessat(cluster->data_folder, "postgres", F_OK, 0) == 0;
}

static bool open_in(struct cluster *cluster, enum cluster_use use)
{
    if (use == CLUSTER_VISIT || make_folders(cluster->path))
        cluster->data_folder = open(cluster->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (use == CLUSTER_VISIT && (cluster->data_folder < 0 || !exists(cluster)))
        return failed(cluster, "find any saves");
    if (cluster->data_folder < 0)
        return failed(cluster, "keep data");
    if (flock(cluster->data_folder, LOCK_EX | LOCK_NB) != 0) {
        if (use != CLUSTER_SERVE)
            return find_socket(cluster);
        log_line("another saveslotd is using %s: stop it, or give this one its own --data",
                 cluster->path);
        return false;
    }
    if (!programs_find(&cluster->programs, cluster->data_folder))
        return false;
    return (exists(cluster) || create(cluster)) && find_socket(cluster) && start(cluster) &&
           await_ready(cluster);
}

struct cluster *cluster_open(const char *data_path, enum cluster_use use)
{
    struct cluster *cluster = malloc(sizeof *cluster);
    if (!cluster)
        return NULL;
    *cluster = (struct cluster){.path = data_path, .data_folder = -1, .cluster_folder = -1};
    if (open_in(cluster, use))
        return cluster;
    cluster_close(cluster);
    return NULL;
}

const char *cluster_url(const struct cluster *cluster)
{
    return cluster->url;
}

void cluster_tend(struct cluster *cluster)
{
    if (cluster->postmaster > 0 && waitpid(cluster->postmaster, NULL, WNOHANG) == 0)
        return;
    log_line("the private PostgreSQL has stopped; starting it again");
    start(cluster);
}

void cluster_close(struct cluster *cluster)
{
    if (!cluster)
        return;
    if (cluster->postmaster > 0) {
        kill(cluster->postmaster, SIGINT);
        waitpid(cluster->postmaster, NULL, 0);
    }
    if (cluster->cluster_folder >= 0)
        close(cluster->cluster_folder);
    if (cluster->data_folder >= 0)
        close(cluster->data_folder);
    free(cluster);
}
