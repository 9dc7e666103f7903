#include "server/db/cold_section.h"

#include "server/base/log.h"
#include "server/bucket/cold.h"

#include <sodium.h>
#include <string.h>

#define OPENING "saveslot's cold content, 1\n"
#define IS_COLD "length(frame) = 60 AND substr(frame, 1, 4) = 'COLD'"

enum {
    HEX_BLOCK_BYTES = 4096
};

static bool gives_true(PGconn *connection, const char *query, bool *is_true)
{
    PGresult *result = PQexec(connection, query);
    bool is_answered = PQntuples(result) == 1;
    *is_true = is_answered && *PQgetvalue(result, 0, 0) == 't';
    PQclear(result);
    return is_answered;
}

static bool write_frame(const struct cold_reference *reference, struct buffer *bytes, FILE *output)
{
    enum cold_status status = cold_fetch(reference, 1, bytes);
    if (status == COLD_DAMAGED)
        log_line("some cold content is damaged: `saveslotd check` lists it");
    return status == COLD_OK && cold_encrypt(reference, bytes->bytes) &&
           fwrite(reference, sizeof *reference, 1, output) == 1 &&
           fwrite(bytes->bytes, bytes->size, 1, output) == 1;
}

/* In the order of their objects, so that each of those is fetched about once. */
static bool write_frames(PGconn *connection, FILE *output)
{
    struct buffer bytes = {0};
    bool is_written =
        PQsendQueryParams(connection,
                          "SELECT frame FROM saveslot.contents WHERE " IS_COLD
                          " UNION SELECT frame FROM saveslot.pieces WHERE " IS_COLD " ORDER BY 1",
                          0, NULL, NULL, NULL, NULL, 1) &&
        PQsetSingleRowMode(connection);
    for (PGresult *result; is_written && (result = PQgetResult(connection)); PQclear(result))
        is_written = PQresultStatus(result) == PGRES_SINGLE_TUPLE
                         ? write_frame((const void *)PQgetvalue(result, 0, 0), &bytes, output)
                         : PQresultStatus(result) == PGRES_TUPLES_OK;
    buffer_free(&bytes);
    cold_forget();
    return is_written;
}

bool cold_section_write(PGconn *connection, FILE *output)
{
    bool has_any;
    bool is_written =
        gives_true(connection, "SELECT to_regclass('saveslot.cold_owners') IS NOT NULL",
                   &has_any) &&
        (!has_any ||
         gives_true(connection, "SELECT EXISTS (SELECT FROM saveslot.cold_owners)", &has_any)) &&
        (!has_any ||
         (fputs(OPENING, output) >= 0 && write_frames(connection, output) &&
          fwrite(&(struct cold_reference){0}, sizeof(struct cold_reference), 1, output) == 1));
    if (!is_written)
        log_line("cannot copy the cold content into the backup. %s", PQerrorMessage(connection));
    return is_written;
}

/* As a bytea in COPY's text. */
static void print_hex(FILE *script, const void *bytes, size_t size, char ending)
{
    char hex[2 * HEX_BLOCK_BYTES + 1];
    fputs("\\\\x", script);
    for (size_t done = 0; done < size; done += HEX_BLOCK_BYTES)
        fputs(sodium_bin2hex(hex, sizeof hex, (const unsigned char *)bytes + done,
                             size - done < HEX_BLOCK_BYTES ? size - done : HEX_BLOCK_BYTES),
              script);
    fputc(ending, script);
}

static bool copy_frames(FILE *input, FILE *script, struct buffer *bytes)
{
    struct cold_reference reference;
    while (!ferror(script) && fread(&reference, sizeof reference, 1, input) == 1) {
        if (sodium_is_zero((const void *)&reference, sizeof reference))
            return true;
        size_t size = cold_size(&reference);
        char *frame = size <= BUCKET_MAX_OBJECT_BYTES ? buffer_reserve(bytes, size) : NULL;
        if (!frame || fread(frame, size, 1, input) != 1 || !cold_decrypt(&reference, frame))
            break;
        print_hex(script, &reference, sizeof reference, '\t');
        print_hex(script, frame, size - COLD_TAG_BYTES, '\n');
    }
    if (!ferror(script))
        log_line("the backup is cut short or damaged");
    return false;
}

bool cold_section_read(FILE *input, FILE *script)
{
    char opening[sizeof OPENING];
    if (ungetc(getc(input), input) != *OPENING)
        return true;
    if (!fgets(opening, sizeof opening, input) || strcmp(opening, OPENING) != 0) {
        log_line("this is not a backup of saveslot, or is from a newer saveslotd");
        return false;
    }
    struct buffer bytes = {0};
    fputs("COPY pg_temp.cold_frames FROM STDIN;\n", script);
    bool is_copied = copy_frames(input, script, &bytes);
    buffer_free(&bytes);
    return fputs("\\.\n", script) >= 0 && is_copied;
}
