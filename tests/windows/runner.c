/* Runs each test in a process of its own, as Check does where there is fork(). */
#include "tests/support/runner.h"

#include <process.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>

enum {
    TIMEOUT_MS = 90000,
};

static struct test *tests;
static const char *running;
/* The main function of a game that a test starts, if this program has one. */
int (*other_program)(char **arguments);

void register_test(struct test *test)
{
    test->next = tests;
    tests = test;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: %s: ", file, line, running);
    vprintf(format, arguments);
    va_end(arguments);
    puts("");
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void _ck_assert_failed(const char *file, int line, const char *expr, const char *msg, ...)
{
    char message[2000] = "";
    va_list arguments;
    va_start(arguments, msg);
    if (msg)
        vsnprintf(message, sizeof message, msg, arguments);
    va_end(arguments);
    fail_at(file, line, "%s", msg ? message : expr);
}

void _mark_point(const char *file, int line)
{
    (void)file, (void)line;
}

void needs(const char *what)
{
    printf("Not run, as it needs %s: %s\n", what, running);
    fflush(stdout);
    _exit(NOT_RUN);
}

void sleep_ms(int duration_ms)
{
    Sleep((DWORD)duration_ms);
}

static void watch(void *unused)
{
    (void)unused;
    Sleep(TIMEOUT_MS);
    fail_at(__FILE__, __LINE__, "timed out");
}

static int run_one(int index, int row)
{
    const struct test *test = tests;
    while (index-- > 0)
        test = test->next;
    running = test->check.name;
    require(sodium_init() >= 0 && WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) == 0, "no start");
    _beginthread(watch, 0, NULL);
    test->check.fn(row);
    return EXIT_SUCCESS;
}

static bool is_chosen(const struct test *test, char **names)
{
    const char *file = strrchr(test->check.file, '/') + 1;
    for (char **name = names; *name; name++)
        if (strcmp(*name, test->check.name) == 0 ||
            (strlen(*name) == strcspn(file, ".") && strncmp(*name, file, strlen(*name)) == 0))
            return true;
    return !*names;
}

int main(int argc, char **argv)
{
    if (other_program && argc > 1 && strcmp(argv[1], "--device") == 0)
        return other_program(argv + 2);
    if (argc == 4 && strcmp(argv[1], "--one") == 0)
        return run_one(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    int index = 0, passed = 0, failed = 0, not_run = 0;
    for (const struct test *test = tests; test; test = test->next, index++) {
        for (int row = 0; row < test->rows && is_chosen(test, argv + 1); row++) {
            char which[32];
            snprintf(which, sizeof which, "test --one %d %d", index, row);
            int code = (int)_spawnl(_P_WAIT, argv[0], which, NULL);
            ++*(code == 0 ? &passed : code == NOT_RUN ? &not_run : &failed);
            if (code != 0 && code != NOT_RUN)
                printf("Failed, with code %#x: %s, row %d\n", code, test->check.name, row);
            fflush(stdout);
        }
    }
    printf("%d passed, %d failed, %d not run\n", passed, failed, not_run);
    return failed > 0;
}
