/*
 * All the state is in the cluster's folder shipping/, which no backup holds:
 *
 *   pgbackrest.sh  the settings, and shipping.sh. pgBackRest wants its name in archive_command
 *   unbroken       names the destination, the claim and the cluster's folder, while no log has
 *                  been dropped. Without it, all is dropped
 *   full           its time is that of the last full backup since then
 *   latest         the same for a backup of either kind
 *   pushed         the same for the log
 */
#include "server/db/shipping.h"

#include "server/base/clock.h"
#include "server/base/embedded.h"
#include "server/base/folder.h"
#include "server/base/log.h"
#include "server/db/backup.h"
#include "server/db/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCRIPT SHIPPING_FOLDER "/pgbackrest.sh"
#define UNBROKEN SHIPPING_FOLDER "/unbroken"
#define FULL SHIPPING_FOLDER "/full"
#define LATEST SHIPPING_FOLDER "/latest"
#define DRAFT SHIPPING_FOLDER "/draft"

enum {
    DAY_SECONDS = 24 * 3600,
    LOG_SEGMENT_BYTES = 16 << 20,
    HOLDS_ANOTHER_CLUSTER = 28, /* pgBackRest's exit status from stanza-create */
    NOT_RUN = -1,
    HAS_NO_BACKUP = 2, /* the status in what `info` prints */
    CONFIRM_INTERVAL_MS = 60000,
};

static void print_export(FILE *output, const char *prefix, const char *name, const char *value)
{
    fprintf(output, "export '%s%s%s", prefix, name, *name ? "=" : "");
    for (; *value; value++)
        fprintf(output, *value == '\'' ? "'\\''" : "%c", *value);
    fputs("'\n", output);
}

static void print_settings(FILE *output, const struct shipping *shipping)
{
    const struct destination *to = shipping->destination;
    char locks[PATH_MAX];
    snprintf(locks, sizeof locks, "%s/" SHIPPING_FOLDER, shipping->cluster_path);
    char days[8];
    snprintf(days, sizeof days, "%d", SHIPPING_KEPT_DAYS);
    const char *const settings[][2] = {
        {"STANZA", "saveslot"},
        {"CONFIG", "/dev/null"},
        {"LOCK_PATH", locks},
        {"LOG_LEVEL_FILE", "off"},
        {"LOG_TIMESTAMP", "n"},
        {"IO_TIMEOUT", "10"},
        {"COMPRESS_TYPE", "zst"},
        {"COMPRESS_LEVEL", "1"},
        {"PG1_PATH", shipping->cluster_path},
        {"PG1_SOCKET_PATH", shipping->cluster_path},
        {"PG1_USER", "saveslot"},
        {"REPO1_TYPE", *to->host ? "s3" : "posix"},
        {"REPO1_PATH", to->path},
        {"REPO1_S3_ENDPOINT", to->host},
        {"REPO1_S3_BUCKET", to->bucket},
        {"REPO1_S3_REGION", *to->host ? to->region : ""},
        {"REPO1_S3_URI_STYLE", *to->host ? "path" : ""},
        {"REPO1_S3_KEY", to->key},
        {"REPO1_S3_KEY_SECRET", to->secret},
        {"REPO1_CIPHER_TYPE", "aes-256-cbc"},
        {"REPO1_CIPHER_PASS", shipping->passphrase},
        {"REPO1_BUNDLE", "y"},
        {"REPO1_RETENTION_FULL_TYPE", "time"},
        {"REPO1_RETENTION_FULL", days},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (*settings[i][1])
            print_export(output, "PGBACKREST_", settings[i][0], settings[i][1]);
    /* The operator's own come last, and so override ours. */
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "PGBACKREST_", strlen("PGBACKREST_")) == 0)
            print_export(output, "", "", *entry);
    fprintf(output, "MAX_WAITING=%" PRIu64 " SPARE_KIB=%" PRIu64 "\n",
            shipping->max_waiting_bytes / LOG_SEGMENT_BYTES + 1, shipping->spare_bytes >> 10);
}

/* On the heap, or NULL. */
static char *write_script(const struct shipping *shipping)
{
    char *script = NULL;
    FILE *output = open_memstream(&script, &(size_t){0});
    if (!output)
        return NULL;
    print_settings(output, shipping);
    fputs(embedded_shipping, output);
    if (fclose(output) == 0)
        return script;
    free(script);
    return NULL;
}

static int await_status(const struct shipping *shipping, pid_t child)
{
    int status = 0;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        if (shipping->stopping && *shipping->stopping)
            kill(-child, SIGKILL);
        clock_sleep_ms(20);
    }
    return child > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : NOT_RUN;
}

/*
 * Runs shipping.sh, and returns its exit status. Any but 0 and `expected` is logged. With
 * `printed`, its output is read as JSON.
 */
static int run(const struct shipping *shipping, const char *const arguments[], int expected,
               json_t **printed)
{
    char *script = write_script(shipping);
    int output = memfd_create("pgbackrest", MFD_CLOEXEC);
    int status = await_status(
        shipping,
        script ? programs_start_script(shipping->cluster, script, arguments, output) : -1);
    char said[4096] = "";
    if (status > 0 && status != expected && pread(output, said, sizeof said - 1, 0) >= 0) {
        const char *error = strstr(said, "ERROR: ");
        log_line("pgBackRest's %s failed: %.600s", arguments[0], error ? error : said);
    }
    if (printed && status == 0 && lseek(output, 0, SEEK_SET) == 0)
        *printed = json_loadfd(output, 0, NULL);
    close(output);
    free(script);
    return status;
}

#define succeeds(shipping, ...) (run(shipping, (const char *[]){__VA_ARGS__, NULL}, 0, NULL) == 0)

bool shipping_is_possible(void)
{
    bool is_installed = access("/usr/bin/pgbackrest", X_OK) == 0;
    if (!is_installed)
        log_line("--ship-to needs /usr/bin/pgbackrest: install the package pgbackrest");
    return is_installed;
}

static bool give_to_owner(const struct shipping *shipping, const char *name)
{
    struct stat owner;
    return geteuid() != 0 || (fstat(shipping->cluster, &owner) == 0 &&
                              fchownat(shipping->cluster, name, owner.st_uid, owner.st_gid,
                                       AT_SYMLINK_NOFOLLOW) == 0);
}

static bool sync_state(const struct shipping *shipping)
{
    int folder = openat(shipping->cluster, SHIPPING_FOLDER, O_RDONLY | O_CLOEXEC);
    bool is_synced = folder >= 0 && fsync(folder) == 0;
    if (folder >= 0)
        close(folder);
    return is_synced;
}

static bool store(const struct shipping *shipping, const char *name, const char *text)
{
    unlinkat(shipping->cluster, DRAFT, 0);
    int file = openat(shipping->cluster, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_stored = file >= 0 && dprintf(file, "%s", text) >= 0 && fsync(file) == 0 &&
                     give_to_owner(shipping, DRAFT) &&
                     renameat(shipping->cluster, DRAFT, shipping->cluster, name) == 0 &&
                     sync_state(shipping);
    if (!is_stored)
        log_line("cannot write %s in the database's folder: %s", name, strerror(errno));
    if (file >= 0)
        close(file);
    return is_stored;
}

bool shipping_install(const struct shipping *shipping)
{
    mkdirat(shipping->cluster, SHIPPING_FOLDER, 0700);
    give_to_owner(shipping, SHIPPING_FOLDER);
    char *script = write_script(shipping);
    bool is_installed = script && store(shipping, SCRIPT, script);
    free(script);
    return is_installed;
}

/* It stands for the destination, whatever the keys. */
struct place_name {
    char text[2 * crypto_generichash_BYTES_MIN + 1];
};

static struct place_name name_place(const struct destination *to)
{
    char place[sizeof *to];
    snprintf(place, sizeof place, "%s/%s%s", to->host, to->bucket, to->path);
    unsigned char hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, (unsigned char *)place, strlen(place), NULL, 0);
    struct place_name name;
    sodium_bin2hex(name.text, sizeof name.text, hash, sizeof hash);
    return name;
}

/* What `unbroken` holds. shipping.sh reads the folder's inode, which a copy doesn't share. */
struct unbroken {
    char text[128];
};

static struct unbroken unbroken_for(const struct shipping *shipping, const struct claim *claim)
{
    struct stat folder = {0};
    fstat(shipping->cluster, &folder);
    struct unbroken unbroken;
    snprintf(unbroken.text, sizeof unbroken.text, "%s %s %ju\n",
             name_place(shipping->destination).text, claim->text, (uintmax_t)folder.st_ino);
    return unbroken;
}

static bool is_unbroken(const struct shipping *shipping, const struct claim *claim)
{
    struct unbroken found = {""};
    int file = openat(shipping->cluster, UNBROKEN, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_read = read(file, found.text, sizeof found.text - 1) > 0;
    close(file);
    return is_read && strcmp(found.text, unbroken_for(shipping, claim).text) == 0;
}

static void break_off(const struct shipping *shipping)
{
    unlinkat(shipping->cluster, UNBROKEN, 0);
    unlinkat(shipping->cluster, FULL, 0);
}

/* NULL for a failure. */
static json_t *read_info(const struct shipping *shipping)
{
    json_t *info = NULL;
    run(shipping, (const char *[]){"info", "--output=json", "--log-level-stderr=off", NULL}, 0,
        &info);
    return info;
}

/*
 * A copy of the folder, or a snapshot, goes on with the same names for its log's files as its
 * original did. pgBackRest would take the original's for a backup's own, and that would not
 * recover.
 */
static bool confirm_log_is_new(const struct shipping *shipping, const char *url)
{
    json_t *info = read_info(shipping);
    json_t *logs = json_object_get(json_array_get(info, 0), "archive");
    json_t *ours = json_array_get(logs, json_array_size(logs) - 1);
    const char *last = json_string_value(json_object_get(ours, "max"));
    bool is_behind = last && backup_is_behind(url, last);
    if (is_behind) {
        log_line("this is an earlier copy of the database in --ship-to, so nothing is shipped: "
                 "name another path, or use `saveslotd recover`");
        break_off(shipping);
    }
    bool is_new = ours && !is_behind;
    json_decref(info);
    return is_new;
}

/* Each backup notes its database's claim, and the latest says whose the destination is. */
static bool confirm_place(struct shipping *shipping, const struct claim *claim)
{
    if (claim->may_take_over)
        return true;
    json_t *info = read_info(shipping);
    json_t *backups = NULL;
    int code = NOT_RUN;
    const char *message = "it printed nothing";
    const char *latest = NULL;
    json_unpack(info, "[{s{siss}so}]", "status", "code", &code, "message", &message, "backup",
                &backups);
    json_unpack(json_array_get(backups, json_array_size(backups) - 1), "{s{ss}}", "annotation",
                "claim", &latest);
    bool is_known = code == 0 || code == HAS_NO_BACKUP;
    bool is_ours = is_known && (!latest || strcmp(latest, claim->text) == 0);
    if (!is_known) {
        log_line("cannot list the backups in --ship-to: %s", message);
    } else if (!is_ours) {
        log_line("--ship-to is in use by another copy of this database, so nothing is shipped. If "
                 "this is the live one, run `saveslotd go-live`");
        break_off(shipping);
    }
    json_decref(info);
    shipping->confirmed_ms = is_ours ? clock_ms() : 0;
    return is_ours;
}

/*
 * On the database's own disk it would fill that, and be lost with it. A mount may also be missing.
 */
static bool prepare_folder(const struct shipping *shipping)
{
    const char *path = shipping->destination->path;
    struct stat folder, cluster;
    bool is_new = access(path, F_OK) != 0;
    if (!folder_create(path) || stat(path, &folder) != 0 ||
        fstat(shipping->cluster, &cluster) != 0 || (is_new && !give_to_owner(shipping, path)))
        log_line("cannot create %s: %s", path, strerror(errno));
    else if (folder.st_dev == cluster.st_dev)
        log_line("%s is on the database's own disk: --ship-to needs another, or a bucket", path);
    else
        return true;
    return false;
}

/*
 * A restored backup, or an upgrade, is a new cluster with the same saves, and may carry on in the
 * same place. Any other may not, even after `go-live`: it could be the empty one of a machine that
 * is yet to be recovered.
 */
static bool claim_place(struct shipping *shipping, const char *url, const struct claim *claim)
{
    struct place_name place = name_place(shipping->destination);
    int status =
        run(shipping, (const char *[]){"stanza-create", NULL}, HOLDS_ANOTHER_CLUSTER, NULL);
    if (status != HOLDS_ANOTHER_CLUSTER)
        return status == 0 && confirm_place(shipping, claim) && backup_record(url, place.text);
    if (backup_is_recorded(url, place.text))
        return confirm_place(shipping, claim) && succeeds(shipping, "stanza-upgrade");
    log_line("--ship-to holds the backups of another database: bring that back with "
             "`saveslotd recover latest`, or name another path");
    return false;
}

static bool start_afresh(struct shipping *shipping, const char *url, const struct claim *claim)
{
    break_off(shipping);
    return (*shipping->destination->host || prepare_folder(shipping)) &&
           claim_place(shipping, url, claim) && succeeds(shipping, "push-timelines") &&
           store(shipping, UNBROKEN, unbroken_for(shipping, claim).text);
}

/* One from the future is due too, as the clock was wrong. */
static bool is_due(const struct shipping *shipping, const char *name, int days)
{
    struct stat file;
    return fstatat(shipping->cluster, name, &file, 0) != 0 ||
           labs(time(NULL) - file.st_mtime) >= (long)days * DAY_SECONDS;
}

bool shipping_tend(struct shipping *shipping, const char *database_url, const struct claim *claim)
{
    if (!is_unbroken(shipping, claim) && !start_afresh(shipping, database_url, claim))
        return false;
    bool is_full = is_due(shipping, FULL, 7);
    if (!is_full && !is_due(shipping, LATEST, 1))
        return clock_ms() < shipping->confirmed_ms + CONFIRM_INTERVAL_MS ||
               confirm_place(shipping, claim);
    char annotation[sizeof "--annotation=claim=" + sizeof claim->text];
    snprintf(annotation, sizeof annotation, "--annotation=claim=%s", claim->text);
    if (!confirm_place(shipping, claim) || !confirm_log_is_new(shipping, database_url) ||
        !succeeds(shipping, "backup", is_full ? "--type=full" : "--type=diff", annotation,
                  "--start-fast", "--exclude", SHIPPING_FOLDER, "--exclude", ".s.PGSQL.5432",
                  "--exclude", ".s.PGSQL.5432.lock"))
        return false;
    log_event("info", is_full ? "a full backup was shipped" : "a day's changes were shipped", NULL);
    return store(shipping, LATEST, "") && (!is_full || store(shipping, FULL, ""));
}

/* Every timeline begins with a full backup, so the backup's own is the one to follow. */
bool shipping_restore(const struct shipping *shipping, const char *until)
{
    static const char fetch[] = "--recovery-option=restore_command=sh " SCRIPT " fetch %f %p";
    char target[64];
    snprintf(target, sizeof target, "--target=%s", until ? until : "");
    return succeeds(shipping, "restore", "--target-timeline=current", fetch,
                    until ? "--type=time" : NULL, target, "--target-action=promote") &&
           shipping_install(shipping);
}
