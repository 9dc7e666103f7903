/* The commands `nightly` and `test-restore`. */
#include "server/base/folder.h"
#include "server/base/log.h"
#include "server/check.h"
#include "server/commands.h"
#include "server/db/backup.h"
#include "server/db/cluster.h"
#include "server/jobs/backup_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH "test-restore"

static atomic_bool is_interrupted;

struct nightly nightly_of(const struct config *config, const char *url)
{
    return (struct nightly){url, config->backup_folder, config->backup_hour, config->backup_keep,
                            .min_free_bytes = config->min_free_bytes};
}

struct shipping shipping_of(const struct config *config)
{
    uint64_t reserve_bytes = folder_reserve_bytes(config->database_disk, config->min_free_bytes);
    return (struct shipping){&config->ship_to, config->ship_passphrase, config->ship_backlog_bytes,
                             .spare_bytes = 2 * reserve_bytes, .cluster = -1};
}

/*
 * For a PostgreSQL that is set up as docker/database.sh does, with its folder in --database-disk.
 */
static bool start_shipping(struct shipper *shipper, const struct config *config)
{
    const char *path = config->database_disk;
    int cluster = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    shipper->shipping.cluster = cluster;
    shipper->shipping.cluster_path = path;
    if (cluster >= 0 && faccessat(cluster, "PG_VERSION", F_OK, 0) == 0)
        return shipping_is_possible() && shipper_start(shipper);
    log_line("with --database, --ship-to needs that database's own folder as --database-disk");
    return false;
}

static bool has_backup_folder(const struct config *config)
{
    if (!config->backup_folder)
        log_line("there are no nightly backups without a --backup-folder");
    return config->backup_folder != NULL;
}

/* Of the PostgreSQL cluster in a folder; 0 if that isn't known. */
static time_t folder_created_at(const char *folder)
{
    char path[PATH_MAX];
    struct stat file;
    snprintf(path, sizeof path, "%s/PG_VERSION", folder ? folder : "");
    return folder && stat(path, &file) == 0 ? file.st_mtime : 0;
}

bool command_nightly(struct config *config)
{
    if (!config->database) {
        log_line("nightly needs --database: a server backs up its private PostgreSQL itself");
        return false;
    }
    sigset_t endings = block_endings();
    struct nightly nightly = nightly_of(config, config->database);
    nightly.created_at = folder_created_at(config->database_disk);
    nightly.starts_at_once = true;
    struct shipper shipper = {config->database, .shipping = shipping_of(config)};
    log_use_json();
    bool has_run = has_backup_folder(config) && nightly_start(&nightly) &&
                   (!*config->ship_to.path || start_shipping(&shipper, config)) &&
                   sigwait(&endings, &(int){0}) == 0;
    shipper_stop(&shipper);
    nightly_stop(&nightly);
    if (shipper.shipping.cluster >= 0)
        close(shipper.shipping.cluster);
    return has_run;
}

/* In a process of its own, so that it can be ended at any point. */
static bool restore_and_check(const struct backup_folder *folder, const char *name)
{
    char path[PATH_MAX + sizeof SCRATCH];
    snprintf(path, sizeof path, "%s/" SCRATCH, folder->path);
    int backup = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC);
    if (backup < 0) {
        log_line("cannot read %s: %s", name, strerror(errno));
        return false;
    }
    struct cluster *cluster = cluster_open(path, CLUSTER_SERVE);
    bool is_sound = cluster && backup_restore(cluster_url(cluster), backup) &&
                    check_database(cluster_url(cluster));
    cluster_close(cluster);
    return fflush(stdout) == 0 && is_sound;
}

static void interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = true;
}

static bool test_backup(const struct backup_folder *folder, const char *name)
{
    if (!cluster_delete(folder->descriptor, SCRATCH)) {
        log_line("another test-restore is using %s", folder->path);
        return false;
    }
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGHUP, interrupt);
    printf("Restoring %s/%s into a scratch database\n", folder->path, name);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        _exit(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && restore_and_check(folder, name) ? 0 : 1);
    bool is_sound = backup_folder_await(folder, child, &is_interrupted);
    cluster_delete(folder->descriptor, SCRATCH);
    if (!is_sound)
        log_line("%s did not pass the test", name);
    return is_sound;
}

bool command_test_restore(struct config *config)
{
    if (!has_backup_folder(config))
        return false;
    struct backup_folder folder;
    bool is_open = backup_folder_open(&folder, config->backup_folder, config->min_free_bytes);
    if (is_open && folder.count == 0)
        log_line("there is no nightly backup in %s yet", folder.path);
    bool is_sound = folder.count > 0 && prepare_spool(config) &&
                    test_backup(&folder, folder.backups[folder.count - 1]->d_name);
    backup_folder_close(&folder);
    return is_sound;
}
