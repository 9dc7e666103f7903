#include "client-c/src/engine/store/contents.h"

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

/* Content that is already here is checked first, or its damage would spread to the new copy. */
void saveslot_content_hold(struct task *task, int64_t copy, const saveslot_file *file,
                           const void *data)
{
    struct task step = saveslot_task_begin_step(task);
    if (data && !saveslot_content_read(&step, file))
        put_content(&step, file->sha256, data, (size_t)file->size);
    QUERY(&step, "INSERT OR IGNORE INTO uses VALUES (?, ?)", SQL_INT(copy), SQL_TEXT(file->sha256));
    saveslot_task_end_step(&step, task);
}

void saveslot_contents_release(struct task *task, int64_t copy)
{
    QUERY(task,
          "DELETE FROM contents WHERE sha256 IN (SELECT sha256 FROM uses WHERE copy = ?1)"
          "  AND NOT EXISTS (SELECT 1 FROM uses WHERE sha256 = contents.sha256 AND copy <> ?1)",
          SQL_INT(copy));
    QUERY(task, "DELETE FROM uses WHERE copy = ?", SQL_INT(copy));
}

void saveslot_contents_reseal(struct task *task, const struct seal *old)
{
    for (const struct row *row = QUERY(task, "SELECT sha256 FROM contents"); row; row = row->next) {
        struct task step = saveslot_task_begin_step(task);
        size_t size;
        const char *data = open_content(&step, old, row->at[0].text, &size);
        if (data)
            put_content(&step, row->at[0].text, data, size);
        saveslot_task_end_step(&step, task);
    }
}
