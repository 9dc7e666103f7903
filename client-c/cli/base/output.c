#include "client-c/cli/base/output.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "common/buffer.h"

#include <errno.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool as_json;
static failure_listener *listener;

void output_use_json(void)
{
    as_json = true;
}

void on_failure(failure_listener *function)
{
    listener = function;
}

static _Noreturn void end_with(enum exit_code exit_code, const char *code, const char *detail)
{
    failure_listener *function = listener;
    listener = NULL; /* it may fail too */
    if (function)
        function(code, detail);
    exit((int)exit_code);
}

static bool reorders_text(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* A copy with '?' for each control or malformed byte, and its width on a terminal. */
static char *printable(const char *text, size_t *width)
{
    char *copy = textf("%s", text), *out = copy;
    *width = 0;
    for (size_t left = strlen(text); left > 0;) {
        wchar_t character = 0;
        size_t size = mbrtowc(&character, text, left, &(mbstate_t){0});
        bool safe = size <= left && !iswcntrl((wint_t)character) && !reorders_text(character);
        size = size <= left ? size : 1;
        out = safe ? mempcpy(out, text, size) : mempcpy(out, "?", 1);
        *width += safe && wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
        text += size;
        left -= size;
    }
    *out = '\0';
    return copy;
}

__attribute__((format(printf, 1, 0))) static char *printable_line(const char *format,
                                                                  va_list arguments)
{
    char *text;
    return printable(keep(vasprintf(&text, format, arguments) < 0 ? NULL : text), &(size_t){0});
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    meter_clear();
    if (!as_json)
        puts(printable_line(format, arguments));
    va_end(arguments);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    meter_clear();
    fprintf(stderr, "saveslot: %s\n", printable_line(format, arguments));
    va_end(arguments);
}

bool print_json(const char *json)
{
    meter_clear();
    if (as_json)
        puts(json);
    return as_json;
}

static void print_problem(const char *code, const char *detail)
{
    json_t *json = keep(json_pack("{ss ss}", "code", code, "detail", printable_text(detail)));
    print_json(keep(json_dumps(json, JSON_COMPACT)));
}

void fail(enum exit_code exit_code, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = printable_line(format, arguments);
    va_end(arguments);
    note("%s", detail);
    print_problem(code, detail);
    end_with(exit_code, code, detail);
}

void fail_file(const char *verb, const char *path)
{
    fail(EXIT_FAILED, "file_error", "Cannot %s '%s': %s.", verb, path, strerror(errno));
}

void fail_if_interrupted(void)
{
    if (meter_was_interrupted())
        fail(EXIT_INTERRUPTED, "cancelled", "Cancelled.");
}

static enum exit_code exit_code_of(saveslot_status status)
{
    switch (status) {
    case SAVESLOT_INVALID:
        return EXIT_USAGE;
    case SAVESLOT_NO_SAVE:
        return EXIT_NO_SAVE;
    case SAVESLOT_CONFLICT:
        return EXIT_CONFLICT;
    case SAVESLOT_SIGN_IN_NEEDED:
        return EXIT_SIGN_IN;
    case SAVESLOT_RETRY_LATER:
    case SAVESLOT_OFFLINE:
    case SAVESLOT_BAD_REPLY:
        return EXIT_TRY_AGAIN;
    case SAVESLOT_CANCELLED:
        return EXIT_INTERRUPTED;
    default:
        return EXIT_FAILED;
    }
}

void fail_with(const saveslot_problem *problem, const char *advice)
{
    if (problem->pointer && *problem->pointer && !strstr(problem->detail, problem->pointer))
        note("At %s: %s", problem->pointer, problem->detail);
    else
        note("%s", problem->detail);
    if (problem->retry_after_seconds > 0)
        note("Try again in %s.", count_text((size_t)problem->retry_after_seconds, "second"));
    if (advice)
        note("%s", advice);
    if (problem->json)
        print_json(problem->json);
    else
        print_problem(problem->code, problem->detail);
    end_with(exit_code_of(problem->status), problem->code, printable_text(problem->detail));
}

const char *printable_text(const char *text)
{
    return printable(text, &(size_t){0});
}

struct cell {
    const char *text;
    size_t width;
};

static struct {
    struct saveslot_buffer cells;
    size_t rows, columns, widths[TABLE_MAX_COLUMNS];
    bool used[TABLE_MAX_COLUMNS];
} table;

void table_add(const char *const *cells, size_t count)
{
    table.columns = count;
    for (size_t i = 0; i < count; i++) {
        struct cell cell;
        cell.text = printable(cells[i] ? cells[i] : "", &cell.width);
        if (!saveslot_buffer_add(&table.cells, &cell, sizeof cell))
            keep(NULL);
        table.widths[i] = cell.width > table.widths[i] ? cell.width : table.widths[i];
        table.used[i] |= table.rows > 0 && cell.width > 0;
    }
    table.rows++;
}

void table_print(const char *if_empty)
{
    if (table.rows < 2)
        say("%s", if_empty);
    const struct cell *cell = (const struct cell *)table.cells.bytes;
    for (size_t row = 0; table.rows > 1 && row < table.rows && !as_json; row++) {
        size_t gap = 0;
        for (size_t i = 0; i < table.columns; i++, cell++) {
            if (table.used[i] && cell->width > 0) {
                printf("%*s%s", (int)gap, "", cell->text);
                gap = 0;
            }
            gap += table.used[i] ? table.widths[i] - cell->width + 2 : 0;
        }
        putchar('\n');
    }
    saveslot_buffer_free(&table.cells);
    memset(&table, 0, sizeof table);
}
