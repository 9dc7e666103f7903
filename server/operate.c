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

static bool maintain(const struct config *config, const char *url)
{
    (void)config;
    return jobs_run_now(url);
}

bool command_maintain(struct config *config)
{
    return on_database(config, CLUSTER_VISIT, maintain);
}

static bool back_up(const struct config *config, const char *url)
{
    if (strcmp(config->file, "-") == 0)
        return backup_write(url, STDOUT_FILENO);
    int draft = draft_file_open(config->file);
    return draft >= 0 && draft_file_close(draft, config->file, backup_write(url, draft));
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
    struct db *db = db_create(url);
    bool is_replaced =
        db && db_call(db, "admin_token_replace",
                      DB_ROW(db_text("first start"), db_bytes(&hash, sizeof hash))) == DB_OK;
    db_free(db);
    return is_replaced && puts(token.text) >= 0 && fflush(stdout) == 0;
}

bool command_new_token(struct config *config)
{
    return on_database(config, CLUSTER_VISIT, replace_token);
}
