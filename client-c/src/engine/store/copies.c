/* Bytes are stored once, by hash. A manifest has a line for each file: HASH SHARED SIZE PATH. */
#include "client-c/src/engine/store/copies.h"

#include "client-c/src/protocol/model/version.h"
#include "common/delta.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARED_AT = SAVESLOT_HASH_BYTES,
    SIZE_AT = SHARED_AT + 2,
    LINE_BYTES_BESIDE_PATH = SIZE_AT + 22
};

static char *open_content(struct task *task, const struct seal *seal, const char *sha256,
                          size_t *size)
{
    const struct row *row =
        QUERY(task, "SELECT tag, bytes FROM contents WHERE sha256 = ?", SQL_TEXT(sha256));
    if (!row || row->at[0].size != SEAL_TAG_BYTES || !row->at[1].text)
        return NULL;
    char *data = (char *)row->at[1].text; /* the task's own copy */
    *size = row->at[1].size;
    return saveslot_seal_open(seal, sha256, data, *size, (const unsigned char *)row->at[0].text)
               ? data
               : NULL;
}

const void *saveslot_content_read(struct task *task, const saveslot_file *file)
{
    size_t size;
    const char *data = open_content(task, &task->sync->seal, file->sha256, &size);
    return data && size == file->size ? data : NULL;
}

static void put_content(struct task *task, const char *sha256, const void *data, size_t size)
{
    const struct seal *seal = &task->sync->seal;
    unsigned char tag[SEAL_TAG_BYTES];
    void *sealed = seal->keyed ? saveslot_task_copy(task, data, size) : (void *)data;
    if (!sealed)
        return;
    saveslot_host_random(&task->sync->options.host, tag, sizeof tag);
    saveslot_seal_close(seal, sha256, sealed, size, tag);
    QUERY(task, "REPLACE INTO contents VALUES (?, ?, ?)", SQL_TEXT(sha256),
          SQL_BLOB(tag, sizeof tag), SQL_BLOB(sealed, size));
}

static void note_use(struct task *task, int64_t copy, const saveslot_file *file)
{
    QUERY(task, "INSERT OR IGNORE INTO uses VALUES (?, ?)", SQL_INT(copy), SQL_TEXT(file->sha256));
}

/* Content that is already here is checked first, or its damage would spread to the new copy. */
static void hold_content(struct task *task, int64_t copy, const saveslot_file *file,
                         const void *data)
{
    struct task step = saveslot_task_begin_step(task);
    if (!saveslot_content_read(&step, file))
        put_content(&step, file->sha256, data, (size_t)file->size);
    note_use(&step, copy, file);
    saveslot_task_end_step(&step, task);
}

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

static struct copy *find_under(struct task *task, const struct seal *seal, int64_t id,
                               struct value account)
{
    const struct row *row =
        QUERY(task,
              "SELECT c.slot, unsent, parent, base, onto, resolves, key, refusal, caution, made_at,"
              "  was_head, side, manifest, signature, name, rev, saved_at, template_rev, deleted,"
              "  permadeath, device, build, label, meta, format, size, playtime, progress"
              "  FROM copies c JOIN slots s ON s.id = c.slot"
              "  WHERE c.id = ? AND account = coalesce(?, account)",
              SQL_INT(id), account);
    struct copy *copy = row ? saveslot_task_allocate(task, 1, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    const struct value *next = row->at;
    copy->id = id;
    copy->slot = next++->integer;
    copy->unsent = next++->integer;
    copy->parent = next++->integer;
    copy->base = next++->text;
    copy->onto = next++->text;
    copy->resolves = next++->text;
    copy->key = next++->text;
    copy->refusal = next++->text;
    copy->caution = (unsigned)next++->integer;
    copy->made_at = next++->integer;
    copy->was_head = next++->integer;
    copy->side = (enum side)next++->integer;
    copy->manifest = next++->text;
    const char *signature = next++->text;

    saveslot_version *version = &copy->version;
    version->slot = next++->text;
    version->rev = next++->text;
    version->saved_at = next++->text;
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

    if (copy->manifest && !saveslot_same_text(signature, signature_of(task, seal, copy))) {
        copy->manifest = version->label = version->meta = NULL;
        version->playtime = version->progress = (saveslot_number){0};
    }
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
    bool allows_delta =
        old->size <= SAVESLOT_DELTA_MAX_FILE_BYTES && file->size <= SAVESLOT_DELTA_MAX_FILE_BYTES;
    const void *data = allows_delta ? saveslot_content_read(task, old) : NULL;
    return data ? (saveslot_content){.data = data, .size = (size_t)old->size, .sha256 = old->sha256}
                : (saveslot_content){0};
}

void saveslot_copy_insert(struct task *task, struct copy *copy)
{
    const saveslot_version *version = &copy->version;
    copy->manifest = version->deleted ? NULL : saveslot_copy_manifest(task, version);
    copy->id =
        QUERY_VALUE(
            task,
            "INSERT INTO copies (slot, unsent, parent, base, onto, resolves, caution,"
            "  made_at, was_head, manifest, signature, rev, saved_at, template_rev, deleted,"
            "  permadeath, device, build, label, meta, format, size, playtime, progress)"
            "  VALUES (?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
            "  ?, ?, ?, ?, ?) RETURNING id",
            SQL_INT(copy->slot), SQL_INT(copy->unsent), SQL_INT(copy->parent), SQL_TEXT(copy->base),
            SQL_TEXT(copy->onto), SQL_TEXT(copy->resolves), SQL_INT(copy->caution),
            SQL_INT(copy->made_at), SQL_INT(copy->was_head), SQL_TEXT(copy->manifest),
            SQL_TEXT(signature_of(task, &task->sync->seal, copy)), SQL_TEXT(version->rev),
            SQL_TEXT(version->saved_at), SQL_TEXT(version->template_rev), SQL_INT(version->deleted),
            SQL_INT(version->permadeath), SQL_TEXT(version->device), SQL_TEXT(version->build),
            SQL_TEXT(version->label), SQL_TEXT(version->meta), SQL_INT(version->format),
            SQL_INT((int64_t)version->size), SQL_TEXT(version->playtime.text),
            SQL_TEXT(version->progress.text))
            .integer;
    for (size_t i = 0; i < version->file_count && !failed(task); i++)
        hold_content(task, copy->id, &version->files[i], copy->data[i]);
}

void saveslot_copy_resend(struct task *task, int64_t id, int64_t parent, const char *base)
{
    QUERY(task,
          "UPDATE copies SET unsent = 1, parent = nullif(?, 0), base = ?, rev = NULL,"
          "  saved_at = NULL, was_head = 0, caution = caution | ? WHERE id = ?",
          SQL_INT(parent), SQL_TEXT(base), SQL_INT(CAUTION_NO_POLICY), SQL_INT(id));
}

void saveslot_copy_strip(struct task *task, int64_t id)
{
    QUERY(task,
          "DELETE FROM contents WHERE sha256 IN (SELECT sha256 FROM uses WHERE copy = ?1)"
          "  AND NOT EXISTS (SELECT 1 FROM uses WHERE sha256 = contents.sha256 AND copy <> ?1)",
          SQL_INT(id));
    QUERY(task, "DELETE FROM uses WHERE copy = ?", SQL_INT(id));
    QUERY(task, "UPDATE copies SET manifest = NULL, label = NULL, meta = NULL WHERE id = ?",
          SQL_INT(id));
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
            note_use(&step, copy.id, &copy.version.files[i]);
        saveslot_task_end_step(&step, task);
    }
}

void saveslot_copies_reseal(struct task *task, const struct seal *old)
{
    for (const struct row *row = QUERY(task, "SELECT sha256 FROM contents"); row; row = row->next) {
        struct task step = saveslot_task_begin_step(task);
        size_t size;
        const char *data = open_content(&step, old, row->at[0].text, &size);
        if (data)
            put_content(&step, row->at[0].text, data, size);
        saveslot_task_end_step(&step, task);
    }
    for (const struct row *row = QUERY(task, "SELECT id FROM copies"); row; row = row->next) {
        const struct copy *copy = find_under(task, old, row->at[0].integer, SQL_NULL);
        if (has_files(copy)) {
            QUERY(task, "UPDATE copies SET signature = ? WHERE id = ?",
                  SQL_TEXT(signature_of(task, &task->sync->seal, copy)), SQL_INT(copy->id));
        }
    }
}
