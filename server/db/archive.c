/*
 * An archive is a header, a table of contents and then the data. pg_restore refuses a newer format
 * than its own, though for our tables the formats differ in only two fields:
 *
 *   1.14  PostgreSQL 15      the header gives the compression as a level
 *   1.15  PostgreSQL 16      it gives an algorithm, in one byte
 *   1.16  PostgreSQL 17, 18  each entry of the table of contents also has its relation's kind
 *
 * The entries' offsets go stale here, but pg_restore ignores them when it reads from a pipe.
 */
#include "server/db/archive.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_BYTES = 5, /* a sign, then 32 bits with the lowest byte first */
    OFFSET_BYTES = 9,
    GZIP = 1, /* as an algorithm, and as a level; 0 is none in both */
};

struct header {
    char magic[5];
    unsigned char major, minor, revision, integer_bytes, offset_bytes, format, compression;
};

struct copy {
    FILE *input;
    FILE *output;
    bool has_failed; /* after which nothing more is read */
};

static void copy_bytes(struct copy *copy, uint64_t count)
{
    char block[1 << 16];
    while (count > 0 && !copy->has_failed) {
        size_t size = fread(block, 1, count < sizeof block ? count : sizeof block, copy->input);
        copy->has_failed = size == 0 || fwrite(block, 1, size, copy->output) != size;
        count -= size;
    }
}

static bool copy_rest(struct copy *copy)
{
    copy_bytes(copy, UINT64_MAX);
    return feof(copy->input) && fflush(copy->output) == 0;
}

/* A negative number, and a failure, read as -1. */
static int64_t take_number(struct copy *copy, bool is_kept)
{
    unsigned char bytes[NUMBER_BYTES];
    copy->has_failed = copy->has_failed || fread(bytes, sizeof bytes, 1, copy->input) != 1 ||
                       (is_kept && fwrite(bytes, sizeof bytes, 1, copy->output) != 1);
    if (copy->has_failed || bytes[0])
        return -1;
    return bytes[1] | bytes[2] << 8 | bytes[3] << 16 | (int64_t)bytes[4] << 24;
}

/* Returns false for a null one. */
static bool copy_string(struct copy *copy)
{
    int64_t length = take_number(copy, true);
    if (length > 0)
        copy_bytes(copy, (uint64_t)length);
    return length >= 0;
}

/* A letter for each field: n is a number, s a string, and x a number to leave out. */
static void copy_fields(struct copy *copy, const char *fields)
{
    for (; *fields; fields++) {
        if (*fields == 's')
            copy_string(copy);
        else
            take_number(copy, *fields == 'n');
    }
}

static void copy_entry(struct copy *copy, bool has_kind)
{
    copy_fields(copy, "nnssssn"); /* id, whether it has data, two oids, name, type, section */
    copy_fields(copy, "ssssss");  /* CREATE, DROP, COPY, schema, tablespace, access method */
    copy_fields(copy, has_kind ? "xss" : "ss"); /* owner, and a relic of WITH OIDS */
    while (copy_string(copy))                   /* the entries that it depends on */
        continue;
    copy_bytes(copy, OFFSET_BYTES);
}

static bool needs_rewriting(const struct header *header)
{
    return memcmp(header->magic, "PGDMP", sizeof header->magic) == 0 && header->major == 1 &&
           (header->minor == 15 || header->minor == 16) &&
           header->integer_bytes == NUMBER_BYTES - 1 && header->offset_bytes == OFFSET_BYTES - 1 &&
           header->format == 1 && header->compression <= GZIP;
}

bool archive_copy(FILE *input, FILE *output)
{
    struct copy copy = {input, output, false};
    struct header header;
    size_t size = fread(&header, 1, sizeof header, input);
    if (size < sizeof header || !needs_rewriting(&header))
        return fwrite(&header, 1, size, output) == size && copy_rest(&copy);

    bool has_kinds = header.minor == 16;
    const unsigned char level[NUMBER_BYTES] = {0, header.compression};
    header.minor = 14;
    copy.has_failed = fwrite(&header, sizeof header - 1, 1, output) != 1 ||
                      fwrite(level, sizeof level, 1, output) != 1;
    copy_fields(&copy, "nnnnnnnsss"); /* the time, the database, and two versions */
    for (int64_t left = take_number(&copy, true); left > 0 && !copy.has_failed; left--)
        copy_entry(&copy, has_kinds);
    return copy_rest(&copy);
}

/* Only the opening settings are looked at, as any line at all may occur in the data. */
bool archive_copy_script(FILE *input, FILE *output)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, input) > 0) {
        if (strcmp(line, "SET transaction_timeout = 0;\n") != 0)
            fputs(line, output);
        if (strcmp(line, "SET row_security = off;\n") == 0)
            break;
    }
    free(line);
    return copy_rest(&(struct copy){input, output, false});
}
