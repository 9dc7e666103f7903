/*
 * The data folder holds postgres/, which is always a whole cluster, and postgres.log. A cluster is
 * built as postgres.new/, and takes its place in one step. An upgrade leaves the one that it
 * replaced as postgres.VERSION/.
 */
#include "server/db/cluster.h"

#include "server/base/folder.h"
#include "server/base/log.h"
#include "server/db/backup.h"
#include "server/db/recovery.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIVE "postgres"
#define DRAFT "postgres.new"

struct cluster {
    int data_folder; /* locked for as long as we run the cluster */
    struct postmaster live;
    char folder_setting[48];
    const char *settings[5];
};

struct folder_name {
    char text[32];
};

static struct folder_name retired_name(long version)
{
    struct folder_name name;
    snprintf(name.text, sizeof name.text, LIVE ".%ld", version);
    return name;
}

static bool has_entry(const struct cluster *cluster, const char *name)
{
    return faccessat(cluster->data_folder, name, F_OK, 0) == 0;
}

static bool move_draft(const struct cluster *cluster, const char *name, unsigned flags)
{
    return (renameat2(cluster->data_folder, DRAFT, cluster->data_folder, name, flags) == 0 &&
            fsync(cluster->data_folder) == 0) ||
           postmaster_failed(&cluster->live, "rename the database's folder");
}

/* A draft that is older than the live cluster was swapped out by an upgrade. Any other is
 * unfinished. */
static bool clear_draft(const struct cluster *cluster)
{
    int draft = programs_lock(cluster->data_folder, DRAFT);
    if (draft < 0)
        return true;
    close(draft);
    long version = programs_version_needed(cluster->data_folder, DRAFT);
    if (version && version < programs_version_needed(cluster->data_folder, LIVE))
        return move_draft(cluster, retired_name(version).text, 0);
    folder_delete(cluster->data_folder, DRAFT);
    return true;
}

static bool create(const struct cluster *cluster)
{
    struct postmaster draft = cluster->live;
    draft.folder = DRAFT;
    return postmaster_create(&draft) && move_draft(cluster, LIVE, 0);
}

/* Of the version that made the cluster, or else the newest. */
static bool find_programs(struct cluster *cluster)
{
    long needed = programs_version_needed(cluster->data_folder, LIVE);
    if (programs_find(&cluster->live.programs, "initdb", needed ? needed : OLDEST_POSTGRESQL,
                      needed ? needed : NEWEST_POSTGRESQL))
        return true;
    if (needed)
        log_line("only PostgreSQL %ld can read the saves in %s: install it again (Debian's package "
                 "is postgresql-%ld), and `saveslotd upgrade-postgresql` can then move them",
                 needed, cluster->live.data_path, needed);
    else
        log_line("PostgreSQL 15 or later is not installed: install it, or give --database URL");
    return false;
}

static bool find_newer(const struct cluster *cluster, struct programs *newer)
{
    *newer = cluster->live.programs;
    return programs_find(newer, "initdb", newer->version + 1, NEWEST_POSTGRESQL);
}

static bool open_folder(struct cluster *cluster, const char *path, bool may_create)
{
    *cluster = (struct cluster){.data_folder = -1, .live = {.data_path = path, .folder = LIVE}};
    if (!may_create || folder_create(path))
        cluster->data_folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    cluster->live.programs.data_folder = cluster->data_folder;
    if (may_create)
        return cluster->data_folder >= 0 || postmaster_failed(&cluster->live, "keep data");
    return (cluster->data_folder >= 0 && has_entry(cluster, LIVE)) ||
           postmaster_failed(&cluster->live, "find any saves");
}

static bool is_shipping(const struct cluster *cluster)
{
    return has_entry(cluster, LIVE "/" SHIPPING_FOLDER);
}

/* By the folder's inode, database_home() in SQL notices that the folder has been copied. */
static bool start(struct cluster *cluster, int port)
{
    struct stat folder = {0};
    fstatat(cluster->data_folder, LIVE, &folder, 0);
    snprintf(cluster->folder_setting, sizeof cluster->folder_setting, "--saveslot.folder=%ju",
             (uintmax_t)folder.st_ino);
    const char *const settings[] = {cluster->folder_setting, SHIPPING_POSTGRES_SETTINGS, NULL};
    _Static_assert(sizeof settings == sizeof cluster->settings, "they are copied");
    memcpy(cluster->settings, settings, sizeof settings);
    if (!is_shipping(cluster))
        cluster->settings[1] = NULL;
    cluster->live.settings = cluster->settings;
    return postmaster_start(&cluster->live, port);
}

static bool open_in(struct cluster *cluster, const char *path, enum cluster_use use)
{
    if (!open_folder(cluster, path, use != CLUSTER_VISIT && use != CLUSTER_UPGRADE))
        return false;
    if (flock(cluster->data_folder, LOCK_EX | LOCK_NB) != 0) {
        if (use == CLUSTER_FILL || use == CLUSTER_VISIT)
            return postmaster_locate(&cluster->live, PORT);
        log_line("another saveslotd is using %s: stop it%s", path,
                 use == CLUSTER_UPGRADE ? " first" : ", or give this one its own --data");
        return false;
    }
    /* Before PostgreSQL starts, since it ships whatever log is waiting, and this may be a clone. */
    if (use == CLUSTER_SERVE && is_shipping(cluster))
        folder_delete(cluster->data_folder, LIVE "/" SHIPPING_FOLDER);
    return find_programs(cluster) && clear_draft(cluster) &&
           (has_entry(cluster, LIVE) || create(cluster)) &&
           start(cluster, use == CLUSTER_UPGRADE ? UNSHARED_PORT : PORT);
}

struct cluster *cluster_open(const char *data_path, enum cluster_use use)
{
    struct cluster *cluster = malloc(sizeof *cluster);
    if (!cluster || open_in(cluster, data_path, use))
        return cluster;
    cluster_close(cluster);
    return NULL;
}

const char *cluster_url(const struct cluster *cluster)
{
    return cluster->live.url;
}

time_t cluster_created_at(const struct cluster *cluster)
{
    struct stat file;
    return fstatat(cluster->data_folder, LIVE "/PG_VERSION", &file, 0) == 0 ? file.st_mtime : 0;
}

long cluster_version(const struct cluster *cluster)
{
    return programs_version_needed(cluster->data_folder, LIVE);
}

long cluster_newer_version(const struct cluster *cluster)
{
    struct programs newer;
    return find_newer(cluster, &newer) ? newer.version : 0;
}

bool cluster_upgrade(struct cluster *cluster)
{
    struct folder_name retired = retired_name(cluster->live.programs.version);
    if (has_entry(cluster, retired.text)) {
        log_line("%s/%s is in the way: move it elsewhere", cluster->live.data_path, retired.text);
        return false;
    }
    /* The copy is one transaction, which then needs no log of its rows. */
    static const char *const unlogged[] = {"--wal_level=minimal", "--max_wal_senders=0", NULL};
    struct postmaster draft = {cluster->live.data_path, DRAFT, .settings = unlogged};
    bool is_copied = find_newer(cluster, &draft.programs) && postmaster_create(&draft) &&
                     postmaster_start(&draft, UNSHARED_PORT) &&
                     backup_copy(cluster->live.url, draft.url);
    bool is_whole = postmaster_close(&draft) && is_copied;
    postmaster_close(&cluster->live);
    bool is_swapped = is_whole && move_draft(cluster, LIVE, RENAME_EXCHANGE);
    return clear_draft(cluster) && is_swapped;
}

bool cluster_start_shipping(struct cluster *cluster, struct shipping *shipping)
{
    if (!is_shipping(cluster)) {
        postmaster_close(&cluster->live);
        mkdirat(cluster->data_folder, LIVE "/" SHIPPING_FOLDER, 0700);
        if (!start(cluster, PORT))
            return false;
    }
    shipping->cluster = cluster->live.socket_folder;
    shipping->cluster_path = PROGRAMS_CLUSTER_PATH;
    return true;
}

static bool recover(struct cluster *cluster, struct shipping shipping, const char *until)
{
    if (flock(cluster->data_folder, LOCK_EX | LOCK_NB) != 0 || has_entry(cluster, LIVE)) {
        log_line(
            "%s already holds a database: stop its server and move it aside, or give a new --data",
            cluster->live.data_path);
        return false;
    }
    struct postmaster draft = cluster->live;
    draft.folder = DRAFT;
    bool is_recovered = clear_draft(cluster) && recovery_run(&draft, shipping, until, NULL) &&
                        move_draft(cluster, LIVE, 0);
    return clear_draft(cluster) && is_recovered;
}

bool cluster_recover(const char *data_path, struct shipping shipping, const char *until)
{
    struct cluster *cluster = malloc(sizeof *cluster);
    shipping.cluster_path = PROGRAMS_CLUSTER_PATH;
    bool is_recovered =
        cluster && open_folder(cluster, data_path, true) && recover(cluster, shipping, until);
    cluster_close(cluster);
    return is_recovered;
}

bool cluster_recover_in_place(const char *path, struct shipping shipping, const char *until,
                              const char *password)
{
    char parent[PATH_MAX], name[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    snprintf(name, sizeof name, "%s", path);
    struct postmaster postmaster = {dirname(parent), .folder = basename(name)};
    int data_folder = open(postmaster.data_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    postmaster.programs.data_folder = data_folder;
    shipping.cluster_path = path;
    bool is_empty = programs_version_needed(data_folder, postmaster.folder) == 0;
    if (!is_empty)
        log_line("%s already holds a database: recover into an empty volume", path);
    bool is_recovered = is_empty && recovery_run(&postmaster, shipping, until, password);
    close(data_folder);
    return is_recovered;
}

void cluster_tend(struct cluster *cluster)
{
    if (cluster->live.pid > 0 && waitpid(cluster->live.pid, NULL, WNOHANG) == 0)
        return;
    log_line("the private PostgreSQL has stopped; starting it again");
    postmaster_launch(&cluster->live);
}

void cluster_close(struct cluster *cluster)
{
    if (!cluster)
        return;
    postmaster_close(&cluster->live);
    if (cluster->data_folder >= 0)
        close(cluster->data_folder);
    free(cluster);
}

bool cluster_delete(int parent, const char *name)
{
    int data_folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (data_folder < 0)
        return true;
    bool is_free = flock(data_folder, LOCK_EX | LOCK_NB) == 0;
    if (is_free) {
        close(programs_lock(data_folder, LIVE));
        close(programs_lock(data_folder, DRAFT));
        folder_delete(parent, name);
    }
    close(data_folder);
    return is_free;
}
