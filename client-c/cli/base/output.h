/* All that the tool prints. Text from players or servers never reaches a terminal as a control. */
#ifndef SAVESLOT_CLI_BASE_OUTPUT_H
#define SAVESLOT_CLI_BASE_OUTPUT_H

#include "client-c/cli/base/wording.h"
#include "saveslot.h"

enum exit_code {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_SAVE = 3,
    EXIT_CONFLICT = 4,
    EXIT_SIGN_IN = 5,
    EXIT_TRY_AGAIN = 6,
    EXIT_INTERRUPTED = 130,
};

/* Each exits. `code` is what --json reports; `advice` may be NULL. */
_Noreturn void fail(enum exit_code exit_code, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void fail_with(const saveslot_problem *problem, const char *advice);
/* "Cannot VERB 'PATH'", and errno's text. */
_Noreturn void fail_file(const char *verb, const char *path);

void fail_if_interrupted(void);

/* It is called once, just before one of those exits. */
typedef void failure_listener(const char *code, const char *detail);
void on_failure(failure_listener *function);

void output_use_json(void);
/* With --json, prints this and returns true. The lines and tables below then print nothing. */
bool print_json(const char *json);
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* To standard error, with or without --json. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Valid UTF-8, with '?' for each control or malformed byte. */
const char *printable_text(const char *text);

enum {
    TABLE_MAX_COLUMNS = 12
};

/* The first row is the heading. A NULL cell is blank, and a column of blanks is left out. */
#define table_row(...) \
    table_add((const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
void table_add(const char *const *cells, size_t count);
/* `if_empty` stands in for a table with only its heading. */
void table_print(const char *if_empty);

#endif
