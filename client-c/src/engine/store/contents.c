/*
 * Each piece is a row. The first one's key is the file's hash, and a later one's is HASH/OFFSET.
 * In store 1 the first piece was the whole file, of any size, and such rows stay as they are.
 */
#include "client-c/src/engine/store/contents.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    PIECE_BYTES = 128 << 10
};

struct key {
    char text[SAVESLOT_HASH_BYTES + 24];
};

static struct key key_of(const saveslot_file *file, uint64_t offset)
{
    struct key key;
    if (offset == 0)
        snprintf(key.text, sizeof key.text, "%s", file->sha256);
    else
        snprintf(key.text, sizeof key.text, "%s/%" PRIu64, file->sha256, offset);
    return key;
}

/* The hash that a piece is sealed with, which ties it to its file and to its place there. */
static const char *seal_name(const char *key, char storage[SAVESLOT_HASH_BYTES])
{
    if (strlen(key) == SAVESLOT_HASH_BYTES - 1)
        return key;
    saveslot_hash_bytes(key, strlen(key), storage);
    return storage;
}

/* Its plain bytes, in the task's memory; SQL_NULL if it is missing or damaged. */
static struct value open_piece(struct task *task, const struct seal *seal, const char *key)
{
    char name[SAVESLOT_HASH_BYTES];
    const struct row *row =
        QUERY(task, "SELECT tag, bytes FROM contents WHERE sha256 = ?", SQL_TEXT(key));
    bool is_sound = row && row->at[0].size == SEAL_TAG_BYTES && row->at[1].type == VALUE_BLOB &&
                    saveslot_seal_open(seal, seal_name(key, name), (char *)row->at[1].text,
                                       row->at[1].size, (const unsigned char *)row->at[0].text);
    return is_sound ? row->at[1] : SQL_NULL;
}

/* The same for the piece that starts at `offset`, which must also have the size that it should. */
static struct value read_piece(struct task *task, const saveslot_file *file, uint64_t offset)
{
    struct value piece = open_piece(task, &task->sync->seal, key_of(file, offset).text);
    uint64_t left = file->size - offset;
    return piece.size == left || (piece.size == PIECE_BYTES && left > PIECE_BYTES) ? piece
                                                                                   : SQL_NULL;
}

/*
 * Checks the pieces from `offset` on, and copies them to their places in `whole`, if there is one.
 */
static bool read_pieces(struct task *task, const saveslot_file *file, uint64_t offset, char *whole)
{
    bool is_sound;
    do {
        struct task step = saveslot_task_begin_step(task);
        struct value piece = read_piece(&step, file, offset);
        is_sound = piece.text != NULL;
        if (is_sound && whole)
            memcpy(whole + offset, piece.text, piece.size);
        offset += piece.size;
        saveslot_task_end_step(&step, task);
    } while (is_sound && offset < file->size);
    return is_sound;
}

const void *saveslot_content_read(struct task *task, const saveslot_file *file)
{
    struct value first = read_piece(task, file, 0);
    if (!first.text || first.size == file->size)
        return first.text;
    char *whole = saveslot_task_found_memory(task, file->size < SIZE_MAX)
                      ? saveslot_task_allocate(task, (size_t)file->size + 1, 1)
                      : NULL;
    if (!whole)
        return NULL;
    memcpy(whole, first.text, first.size);
    return read_pieces(task, file, first.size, whole) ? whole : NULL;
}

bool saveslot_content_is_sound(struct task *task, const saveslot_file *file)
{
    return read_pieces(task, file, 0, NULL);
}

static void put_piece(struct task *task, const char *key, const void *data, size_t size)
{
    const struct seal *seal = &task->sync->seal;
    struct task step = saveslot_task_begin_step(task);
    void *sealed = seal->keyed ? saveslot_task_copy(&step, data, size) : (void *)data;
    if (sealed) {
        unsigned char tag[SEAL_TAG_BYTES];
        char name[SAVESLOT_HASH_BYTES];
        saveslot_host_random(&task->sync->options.host, tag, sizeof tag);
        saveslot_seal_close(seal, seal_name(key, name), sealed, size, tag);
        QUERY(&step, "REPLACE INTO contents VALUES (?, ?, ?)", SQL_TEXT(key),
              SQL_BLOB(tag, sizeof tag), SQL_BLOB(sealed, size));
    }
    saveslot_task_end_step(&step, task);
}

static void put_pieces(struct task *task, const saveslot_file *file, const char *data)
{
    size_t offset = 0;
    do {
        size_t left = (size_t)file->size - offset, size = left < PIECE_BYTES ? left : PIECE_BYTES;
        put_piece(task, key_of(file, offset).text, data + offset, size);
        offset += size;
    } while (offset < file->size && !failed(task));
}

/* Content that is already here is checked first, or its damage would spread to the new copy. */
void saveslot_content_hold(struct task *task, int64_t copy, const saveslot_file *file,
                           const void *data)
{
    if (data && !saveslot_content_is_sound(task, file))
        put_pieces(task, file, data);
    QUERY(task, "INSERT OR IGNORE INTO uses VALUES (?, ?)", SQL_INT(copy), SQL_TEXT(file->sha256));
}

/* A row at a time, since SQLite keeps in memory what it needs to undo a longer statement. */
void saveslot_contents_release(struct task *task, int64_t copy)
{
    struct task step = saveslot_task_begin_step(task);
    const struct row *row =
        QUERY(&step,
              "SELECT c.rowid FROM uses u CROSS JOIN contents c"
              "  ON c.sha256 >= u.sha256 AND c.sha256 < u.sha256 || '0' WHERE copy = ?1"
              "  AND NOT EXISTS (SELECT 1 FROM uses WHERE sha256 = u.sha256 AND copy <> ?1)",
              SQL_INT(copy));
    for (; row; row = row->next)
        QUERY(&step, "DELETE FROM contents WHERE rowid = ?", SQL_INT(row->at[0].integer));
    QUERY(&step, "DELETE FROM uses WHERE copy = ?", SQL_INT(copy));
    saveslot_task_end_step(&step, task);
}

void saveslot_contents_release_unused(struct task *task)
{
    QUERY(task, "DELETE FROM uses WHERE copy NOT IN (SELECT id FROM copies)");
    QUERY(task,
          "DELETE FROM contents WHERE substr(sha256, 1, 64) NOT IN (SELECT sha256 FROM uses)");
}

void saveslot_contents_reseal(struct task *task, const struct seal *old)
{
    for (const struct row *row = QUERY(task, "SELECT sha256 FROM contents"); row; row = row->next) {
        struct task step = saveslot_task_begin_step(task);
        struct value piece = row->at[0].text ? open_piece(&step, old, row->at[0].text) : SQL_NULL;
        if (piece.text)
            put_piece(&step, row->at[0].text, piece.text, piece.size);
        saveslot_task_end_step(&step, task);
    }
}

struct open_file {
    struct content_reader *reader;
    const saveslot_file *file;
};

/* Makes the reader's piece the one that holds `offset`. Otherwise it sets errno. */
static bool seek_piece(struct content_reader *reader, const saveslot_file *file, uint64_t offset)
{
    if (reader->piece.text && reader->file == file && offset >= reader->offset &&
        offset - reader->offset < reader->piece.size)
        return true;
    saveslot_content_reader_close(reader);
    struct task *task = &reader->memory;
    *task = saveslot_task_begin_step(reader->task);
    reader->file = file;
    reader->offset = offset - offset % PIECE_BYTES;
    saveslot_store_begin(task);
    reader->piece = read_piece(task, file, reader->offset);
    if (!reader->piece.text) {
        reader->offset = 0; /* it may be whole in one row */
        reader->piece = read_piece(task, file, 0);
    }
    saveslot_store_end(task);
    errno = task->fault.status == SAVESLOT_NO_MEMORY ? ENOMEM : EIO;
    return offset - reader->offset < reader->piece.size;
}

static bool read_open_file(void *user, uint64_t offset, void *bytes, size_t size)
{
    const struct open_file *open = user;
    struct content_reader *reader = open->reader;
    for (size_t done = 0; done < size;) {
        if (!seek_piece(reader, open->file, offset + done))
            return false;
        size_t start = (size_t)(offset + done - reader->offset), left = reader->piece.size - start;
        size_t part = size - done < left ? size - done : left;
        memcpy((char *)bytes + done, reader->piece.text + start, part);
        done += part;
    }
    return true;
}

saveslot_content saveslot_content_open(struct content_reader *reader, const saveslot_file *file)
{
    struct open_file *open = saveslot_task_allocate(reader->task, 1, sizeof *open);
    if (open)
        *open = (struct open_file){reader, file};
    return (saveslot_content){
        .size = (size_t)file->size, .sha256 = file->sha256, .read = read_open_file, .user = open};
}

void saveslot_content_reader_close(struct content_reader *reader)
{
    saveslot_task_end(&reader->memory);
    reader->piece = SQL_NULL;
}
