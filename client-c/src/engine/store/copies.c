/* A copy's manifest has a line for each file: HASH SHARED SIZE PATH. */
#include "client-c/src/engine/store/copies.h"

#include "client-c/src/engine/store/contents.h"
#include "client-c/src/protocol/model/version.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARED_AT = SAVESLOT_HASH_BYTES,
    SIZE_AT = SHARED_AT + 2,
    LINE_BYTES_BESIDE_PATH = SIZE_AT + 22
};

static const char *signature_of(struct task *task, const struct seal *seal, const struct copy *copy)
{
    const saveslot_version *version = &copy->version;
    const char *texts[] = {
        version->slot,
        version->label,
        version->meta,
        version->playtime.text,
        version->progress.text,
        saveslot_task_format(task, "%" PRId32 " %d", version->format, version->permadeath),
        copy->manifest,
    };
    char signature[SAVESLOT_HASH_BYTES];
    saveslot_seal_sign(seal, texts, sizeof texts / sizeof *texts, signature);
    return saveslot_task_text(task, signature);
}

/* A copy that fails its signature is a damaged save, even if its row calls it a deletion. */
static void verify(struct task *task, const struct seal *seal, struct copy *copy,
                   const char *signature)
{
    saveslot_version *version = &copy->version;
    if ((!copy->manifest && !version->deleted) ||
        (!(copy->manifest && version->deleted) &&
         saveslot_same_text(signature, signature_of(task, seal, copy))))
        return;
    copy->manifest = version->label = version->meta = NULL;
    version->playtime = version->progress = (saveslot_number){0};
    version->deleted = false;
}

static struct copy *find_under(struct task *task, const struct seal *seal, int64_t id,
                               struct value account)
{
    const struct row *row =
        QUERY(task,
              "SELECT c.slot, parent, made_ms, monotonic_ms, opening,"
              "   was_head, side, manifest, copy NOT NULL, key NOT NULL,"
              "  refusal, EXISTS (SELECT 1 FROM settled WHERE choice = c.id), signature, name, rev,"
              "  parent_rev, playthrough, saved_at, played_at, template_rev, deleted, permadeath,"
              "  device, build, label, meta, format, size, playtime, progress"
              "  FROM copies c JOIN slots s ON s.id = c.slot LEFT JOIN changes ON copy = c.id"
              "  WHERE c.id = ? AND account = coalesce(?, account)",
              SQL_INT(id), account);
    struct copy *copy = row ? saveslot_task_allocate(task, 1, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    const struct value *next = row->at;
    copy->id = id;
    copy->slot = next++->integer;
    copy->parent = next++->integer;
    copy->made.wall_ms = next++->integer;
    copy->made.monotonic_ms = next++->integer;
    copy->made.opening = next++->integer;
    copy->was_head = next++->integer;
    copy->side = (enum side)next++->integer;
    copy->manifest = next++->text;
    copy->is_unsent = next++->integer;
    copy->is_frozen = next++->integer;
    copy->refusal = next++->text;
    copy->settles = next++->integer;
    const char *signature = next++->text;

    saveslot_version *version = &copy->version;
    version->slot = next++->text;
    version->rev = next++->text;
    version->parent = next++->text;
    version->playthrough = next++->text;
    version->saved_at = next++->text;
    version->played_at = next++->text;
    version->template_rev = next++->text;
    version->deleted = next++->integer;
    version->permadeath = next++->integer;
    version->device = next++->text;
    version->build = next++->text;
    version->label = next++->text;
    version->meta = next++->text;
    version->format = (int32_t)next++->integer;
    version->size = (uint64_t)next++->integer;
    saveslot_cut_text(version->playtime.text, sizeof version->playtime.text, next++->text);
    saveslot_cut_text(version->progress.text, sizeof version->progress.text, next->text);
    verify(task, seal, copy, signature);
    return failed(task) ? NULL : copy;
}

struct copy *saveslot_copy_find(struct task *task, int64_t id)
{
    return id ? find_under(task, &task->sync->seal, id, SQL_INT(task->sync->account)) : NULL;
}

const char *saveslot_copy_manifest(struct task *task, const saveslot_version *version)
{
    size_t capacity = 1;
    for (size_t i = 0; i < version->file_count; i++)
        capacity += LINE_BYTES_BESIDE_PATH + strlen(version->files[i].path);
    char *manifest = saveslot_task_allocate(task, capacity, 1);
    for (size_t i = 0, used = 0; manifest && i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        used += (size_t)snprintf(manifest + used, capacity - used, "%.64s %d %" PRIu64 " %s\n",
                                 file->sha256, file->shared, file->size, file->path);
    }
    return manifest;
}

/* Cuts a line into a file's fields. An unkeyed signature doesn't prove that we wrote it. */
static bool parse_line(char *line, saveslot_file *file)
{
    if (strlen(line) <= SIZE_AT)
        return false;
    char *end;
    line[SHARED_AT - 1] = '\0';
    file->sha256 = line;
    file->shared = line[SHARED_AT] == '1';
    file->size = strtoull(line + SIZE_AT, &end, 10);
    file->path = end + 1;
    return *end == ' ';
}

void saveslot_copy_list(struct task *task, struct copy *copy)
{
    if (!has_files(copy) || copy->version.files)
        return;
    size_t lines = 0, count = 0;
    for (const char *at = copy->manifest; *at; at++)
        lines += *at == '\n';
    char *line = saveslot_task_text(task, copy->manifest);
    saveslot_file *files = saveslot_task_allocate(task, lines, sizeof *files);
    if (!line || !files)
        return;
    for (char *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        *end = '\0';
        count += parse_line(line, &files[count]);
    }
    copy->version.files = files;
    copy->version.file_count = count;
}

bool saveslot_copy_read(struct task *task, struct copy *copy)
{
    saveslot_copy_list(task, copy);
    if (!copy || copy->version.file_count == 0)
        return false;
    copy->data = saveslot_task_allocate(task, copy->version.file_count, sizeof *copy->data);
    for (size_t i = 0; copy->data && i < copy->version.file_count; i++) {
        copy->data[i] = saveslot_content_read(task, &copy->version.files[i]);
        if (!copy->data[i])
            return false;
    }
    return !failed(task);
}

const saveslot_file *saveslot_copy_file(const struct copy *copy, const char *path)
{
    return saveslot_version_file(copy ? &copy->version : NULL, path);
}

saveslot_content saveslot_content_before(struct task *task, const saveslot_file *file,
                                         const struct copy *earlier)
{
    const saveslot_file *old = saveslot_copy_file(earlier, file->path);
    if (!old)
        return (saveslot_content){0};
    if (strcmp(old->sha256, file->sha256) == 0)
        return (saveslot_content){.sha256 = old->sha256};
    const void *data = saveslot_content_read(task, old);
    return data ? (saveslot_content){.data = data, .size = (size_t)old->size, .sha256 = old->sha256}
                : (saveslot_content){0};
}

/* Writes what the signature covers, and the files if it has any. */
static void write_signed(struct task *task, struct copy *copy)
{
    const saveslot_version *version = &copy->version;
    copy->manifest = copy->data ? saveslot_copy_manifest(task, version) : NULL;
    QUERY(task,
          "UPDATE copies SET (manifest, signature, deleted, permadeath, label, meta, format,"
          "  playtime, progress) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
          SQL_TEXT(copy->manifest), SQL_TEXT(signature_of(task, &task->sync->seal, copy)),
          SQL_INT(version->deleted), SQL_INT(version->permadeath), SQL_TEXT(version->label),
          SQL_TEXT(version->meta), SQL_INT(version->format), SQL_TEXT(version->playtime.text),
          SQL_TEXT(version->progress.text), SQL_INT(copy->id));
    for (size_t i = 0; copy->data && i < version->file_count && !failed(task); i++)
        saveslot_content_hold(task, copy->id, &version->files[i], copy->data[i]);
}

void saveslot_copy_insert(struct task *task, struct copy *copy)
{
    const saveslot_version *version = &copy->version;
    copy->id =
        QUERY_VALUE(
            task,
            "INSERT INTO copies (slot, parent, made_ms, monotonic_ms, opening, rev, parent_rev,"
            "  playthrough, saved_at, played_at, template_rev, device, build, size, was_head,"
            "  deleted, permadeath, format)"
            "  VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0) RETURNING "
            "id",
            SQL_INT(copy->slot), SQL_INT(copy->parent), SQL_INT(copy->made.wall_ms),
            SQL_INT(copy->made.monotonic_ms), SQL_INT(copy->made.opening), SQL_TEXT(version->rev),
            SQL_TEXT(version->parent), SQL_TEXT(version->playthrough), SQL_TEXT(version->saved_at),
            SQL_TEXT(version->played_at), SQL_TEXT(version->template_rev),
            SQL_TEXT(version->device), SQL_TEXT(version->build), SQL_INT((int64_t)version->size))
            .integer;
    write_signed(task, copy);
}

void saveslot_copy_fill(struct task *task, struct copy *copy, const saveslot_version *version,
                        const void **data)
{
    const char *slot = copy->version.slot;
    copy->version = *version;
    copy->version.slot = slot;
    copy->data = data;
    write_signed(task, copy);
}

void saveslot_copy_strip(struct task *task, int64_t id)
{
    saveslot_contents_release(task, id);
    QUERY(task, "UPDATE copies SET manifest = NULL WHERE id = ?", SQL_INT(id));
}

void saveslot_copy_rename_playthrough(struct task *task, const struct copy *copy, const char *id)
{
    if (!id || saveslot_same_text(id, copy->version.playthrough))
        return;
    QUERY(task, "UPDATE copies SET playthrough = ? WHERE slot = ? AND playthrough = ?",
          SQL_TEXT(id), SQL_INT(copy->slot), SQL_TEXT(copy->version.playthrough));
    QUERY(task, "UPDATE OR IGNORE deaths SET playthrough = ? WHERE slot = ? AND playthrough = ?",
          SQL_TEXT(id), SQL_INT(copy->slot), SQL_TEXT(copy->version.playthrough));
}

void saveslot_copies_recount(struct task *task)
{
    for (const struct row *row = QUERY(task, "SELECT id FROM copies"); row; row = row->next) {
        struct task step = saveslot_task_begin_step(task);
        struct copy copy = {.id = row->at[0].integer};
        copy.manifest =
            QUERY_VALUE(&step, "SELECT manifest FROM copies WHERE id = ?", SQL_INT(copy.id)).text;
        saveslot_copy_list(&step, &copy);
        for (size_t i = 0; i < copy.version.file_count; i++)
            saveslot_content_hold(&step, copy.id, &copy.version.files[i], NULL);
        saveslot_task_end_step(&step, task);
    }
}

void saveslot_copies_reseal(struct task *task, const struct seal *old)
{
    saveslot_contents_reseal(task, old);
    for (const struct row *row = QUERY(task, "SELECT id FROM copies"); row; row = row->next) {
        const struct copy *copy = find_under(task, old, row->at[0].integer, SQL_NULL);
        if (has_files(copy) || is_deletion(copy)) {
            QUERY(task, "UPDATE copies SET signature = ? WHERE id = ?",
                  SQL_TEXT(signature_of(task, &task->sync->seal, copy)), SQL_INT(copy->id));
        }
    }
}
