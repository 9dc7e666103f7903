/* The commands that work on the database directly, whether or not a server is running on it. */
#include "server/api/input/secrets.h"
#include "server/base/draft_file.h"
#include "server/base/log.h"
#include "server/check.h"
#include "server/commands.h"
#include "server/db/backup.h"
#include "server/db/cluster.h"
#include "server/db/db.h"
#include "server/jobs/jobs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool on_database(const struct config *config, enum cluster_use use,
                        bool (*task)(const struct config *config, const char *url))
{
    if (config->database)
        return task(config, config->database);
    struct cluster *cluster = cluster_open(config->data, use);
    bool succeeded = cluster && task(config, cluster_url(cluster));
    cluster_close(cluster);
    return succeeded;
}

static bool call_once(const char *url, const char *function, struct db_value arguments)
{
    struct db *db = db_create(url);
    bool succeeded = db && db_call(db, function, arguments) == DB_OK;
    db_free(db);
    return succeeded;
}

struct mover mover_of(const struct config *config, const char *url)
{
    return (struct mover){url, config->cold_after_days, config->cold_keep_days,
                          config->database_disk, .min_free_bytes = config->min_free_bytes};
}

static bool maintain(const struct config *config, const char *url)
{
    struct mover mover = mover_of(config, url);
    return prepare_spool(config) && jobs_run_now(url) &&
           (!bucket_is_configured() || mover_run_now(&mover));
}

bool command_maintain(struct config *config)
{
    return on_database(config, CLUSTER_VISIT, maintain);
}

static bool go_live(const struct config *config, const char *url)
{
    (void)config;
    return call_once(url, "live_declare", db_record(NULL, 0)) &&
           puts("This is now the live database. Its server takes over --ship-to and --cold-to, if "
                "it runs within a day.") >= 0;
}

bool command_go_live(struct config *config)
{
    return on_database(config, CLUSTER_VISIT, go_live);
}

static bool bring_back(const struct config *config, const char *url)
{
    struct mover mover = mover_of(config, url);
    return prepare_spool(config) && mover_bring_all_back(&mover) &&
           puts(
               "All content is in the database. None moves out again until `saveslotd go-live`.") >=
               0;
}

bool command_bring_back(struct config *config)
{
    bool succeeded = on_database(config, CLUSTER_VISIT, bring_back);
    if (!succeeded)
        log_line("some content may still be in the bucket");
    return succeeded;
}

static bool back_up(const struct config *config, const char *url)
{
    bool is_piped = strcmp(config->file, "-") == 0;
    int output = is_piped ? STDOUT_FILENO : draft_file_open(config->file);
    bucket_set_wait(WAIT_LONG);
    bool is_made = output >= 0 && backup_write(url, output);
    if (output >= 0 && !is_piped)
        is_made = draft_file_close(output, config->file, is_made);
    if (is_made)
        backup_record(url, "dump");
    return is_made;
}

bool command_backup(struct config *config)
{
    bool succeeded = on_database(config, CLUSTER_VISIT, back_up);
    if (!succeeded)
        log_line("no backup was made");
    return succeeded;
}

/* The backup brings its own admin tokens, so the one that servers here are given is put back. */
static bool restore(const struct config *config, const char *url)
{
    if (backup_restore(url, STDIN_FILENO))
        return !config->admin_token ||
               prepare_database(url, config->admin_token, &(struct token){0});
    log_line("nothing was restored");
    return false;
}

bool command_restore(struct config *config)
{
    if (strcmp(config->file, "-") != 0 && !freopen(config->file, "r", stdin)) {
        log_line("cannot read %s: %s", config->file, strerror(errno));
        return false;
    }
    return on_database(config, CLUSTER_FILL, restore);
}

static bool upgrade(struct cluster *cluster, const char *path)
{
    long old = cluster_version(cluster);
    long newer = cluster_newer_version(cluster);
    if (!newer) {
        printf("The saves are in PostgreSQL %ld, and no newer one is installed.\n", old);
        return true;
    }
    printf("Moving the saves from PostgreSQL %ld to %ld\n", old, newer);
    fflush(stdout);
    if (!cluster_upgrade(cluster)) {
        log_line("the saves are still whole, in PostgreSQL %ld", cluster_version(cluster));
        return false;
    }
    printf("Done. Once you are sure, delete %s/postgres.%ld, which holds the old copy.\n", path,
           old);
    return true;
}

static bool keep_claim(const struct config *config, const char *url)
{
    (void)config;
    return call_once(url, "live_keep_claim", db_record(NULL, 0));
}

bool command_upgrade_postgresql(struct config *config)
{
    if (config->database) {
        log_line(
            "upgrade-postgresql is for the private PostgreSQL: upgrade your own in its own way");
        return false;
    }
    struct cluster *cluster = cluster_open(config->data, CLUSTER_UPGRADE);
    bool keeps_claim = cluster && cluster_newer_version(cluster) &&
                       backup_has_claim(cluster_url(cluster)) &&
                       call_once(cluster_url(cluster), "live_claim", DB_ROW(db_text("")));
    bool succeeded = cluster && upgrade(cluster, config->data);
    cluster_close(cluster);
    return succeeded && (!keeps_claim || on_database(config, CLUSTER_VISIT, keep_claim));
}

static bool check(const struct config *config, const char *url)
{
    return prepare_spool(config) && check_database(url);
}

bool command_check(struct config *config)
{
    return on_database(config, CLUSTER_VISIT, check);
}

static bool replace_token(const struct config *config, const char *url)
{
    (void)config;
    struct token token = token_for_operator();
    struct sha256 hash = secret_hash(token.text);
    return call_once(url, "admin_token_replace",
                     DB_ROW(db_text("first start"), db_bytes(&hash, sizeof hash))) &&
           puts(token.text) >= 0 && fflush(stdout) == 0;
}

bool command_new_token(struct config *config)
{
    return on_database(config, CLUSTER_VISIT, replace_token);
}
