/* It looks every minute for last night's file, so a night that was missed is made up for. */
#include "server/jobs/nightly.h"

#include "server/base/draft_file.h"
#include "server/base/folder.h"
#include "server/base/log.h"
#include "server/db/backup.h"
#include "server/jobs/backup_folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    HOUR_SECONDS = 3600,
    DAY_SECONDS = 24 * HOUR_SECONDS,
    LOOK_INTERVAL_MS = 60000,
    FIRST_RETRY_MS = 5000,
    LAST_RETRY_MS = HOUR_SECONDS * 1000,
};

/* What a kill or a power cut left. */
static void delete_drafts(const struct backup_folder *folder)
{
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (fnmatch("nightly-*.backup.partial-*", entry->d_name, 0) == 0)
            unlinkat(folder->descriptor, entry->d_name, 0);
    if (listing)
        closedir(listing);
}

static bool write_backup(const struct nightly *nightly, const struct backup_folder *folder,
                         const char *name)
{
    const char *latest = folder->count > 0 ? folder->backups[folder->count - 1]->d_name : "";
    if (!backup_folder_require_room(folder, backup_folder_size_of(folder, latest)))
        return false;
    char path[PATH_MAX + sizeof(struct backup_name)];
    snprintf(path, sizeof path, "%s/%s", folder->path, name);
    int draft = draft_file_open(path);
    if (draft < 0)
        return false;
    bool is_whole = backup_folder_await(folder, backup_start(nightly->database_url, draft),
                                        &nightly->background.stopping);
    return draft_file_close(draft, path, is_whole);
}

/*
 * Only once a new backup is whole, so that failures never use the old ones up. On a short disk more
 * of them go, to leave room for tomorrow's, even if that is twice as large.
 */
static void delete_oldest(const struct nightly *nightly, const struct backup_folder *folder,
                          uint64_t new_size)
{
    for (int i = 0; i < folder->count; i++) {
        bool is_surplus = (unsigned)(folder->count - i) >= nightly->kept;
        if (!is_surplus && backup_folder_has_room(folder, 2 * new_size))
            return;
        if (!is_surplus)
            log_line("%s is deleted early, to leave room in %s", folder->backups[i]->d_name,
                     folder->path);
        unlinkat(folder->descriptor, folder->backups[i]->d_name, 0);
    }
}

static bool back_up(const struct nightly *nightly, const struct backup_folder *folder, time_t night)
{
    const struct backup_name named = backup_name_for(night);
    const char *name = named.text;
    /* Of several servers that share the folder, one does the work. */
    bool is_taken = flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_taken || backup_folder_size_of(folder, name) > 0)
        return true;
    delete_drafts(folder);
    if (!write_backup(nightly, folder, name))
        return false;
    /* A database that is this new may be empty, and waiting for one of the old ones. */
    if (night >= nightly->created_at)
        delete_oldest(nightly, folder, backup_folder_size_of(folder, name));
    backup_record(nightly->database_url, "dump");
    log_event("info", "a backup was made", json_pack("{ss}", "file", name));
    return true;
}

static bool back_up_if_due(const struct nightly *nightly)
{
    time_t now = time(NULL);
    time_t night = now - (now - (time_t)nightly->hour * HOUR_SECONDS) % DAY_SECONDS;
    if (night < nightly->created_at && !nightly->starts_at_once)
        return true;
    if (!folder_create(nightly->folder)) {
        log_line("cannot create %s: %s", nightly->folder, strerror(errno));
        return false;
    }
    struct backup_folder folder;
    bool is_done = backup_folder_open(&folder, nightly->folder, nightly->min_free_bytes) &&
                   back_up(nightly, &folder, night);
    backup_folder_close(&folder);
    return is_done;
}

static void run_nights(void *context)
{
    struct nightly *nightly = context;
    for (int64_t retry_ms = FIRST_RETRY_MS; !nightly->background.stopping;) {
        if (back_up_if_due(nightly)) {
            retry_ms = FIRST_RETRY_MS;
            background_rest(&nightly->background, LOOK_INTERVAL_MS);
        } else {
            /* The old ones are kept for longer now, and so must their cold content be. */
            backup_record(nightly->database_url, "failed nightly");
            log_line("no backup was made");
            background_rest(&nightly->background, retry_ms);
            retry_ms = retry_ms < LAST_RETRY_MS / 2 ? 2 * retry_ms : LAST_RETRY_MS;
        }
    }
}

bool nightly_start(struct nightly *nightly)
{
    return background_start(&nightly->background, run_nights, nightly);
}

void nightly_stop(struct nightly *nightly)
{
    background_stop(&nightly->background);
}
