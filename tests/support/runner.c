#include "tests/support/support.h"

#include <signal.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

enum {
    TEST_TIMEOUT_SECONDS = 90,
    MESSAGE_MAX_BYTES = 3000, /* Check aborts on much longer ones */
};

static struct test *tests;
static bool inside_test;
static bool chosen;

void register_test(struct test *test)
{
    struct test **end = &tests;
    while (*end)
        end = &(*end)->next;
    *end = test;
}

bool tests_were_chosen(void)
{
    return chosen;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    char message[MESSAGE_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (inside_test)
        _ck_assert_failed(file, line, "failed", "%s", message);
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
    exit(EXIT_FAILURE);
}

void sleep_ms(int duration_ms)
{
    nanosleep(&(struct timespec){duration_ms / 1000, duration_ms % 1000 * 1000000L}, NULL);
}

static const char *suite_name(const struct test *test)
{
    const char *file = strrchr(test->check.file, '/') + 1;
    return textf("%.*s", (int)strcspn(file, "."), file);
}

static bool has_name(const struct test *test, const char *name)
{
    return strcmp(name, test->check.name) == 0 || strcmp(name, suite_name(test)) == 0;
}

static bool is_chosen(const struct test *test, char **names)
{
    for (; *names; names++)
        if (has_name(test, *names))
            return true;
    return !chosen || test->final;
}

static void require_known(const char *name)
{
    const struct test *test = tests;
    while (test && !has_name(test, name))
        test = test->next;
    require(test, "no suite or test is named %s", name);
}

static void enter_test(void)
{
    inside_test = true;
}

static void add_tests(SRunner *runner, char **names, bool final)
{
    Suite *suite = NULL;
    const char *file = "";
    for (const struct test *test = tests; test; test = test->next) {
        if (test->final != final || !is_chosen(test, names))
            continue;
        if (strcmp(file, test->check.file) != 0) {
            file = test->check.file;
            suite = suite_create(suite_name(test));
            srunner_add_suite(runner, suite);
        }
        TCase *test_case = tcase_create(suite_name(test));
        tcase_set_timeout(test_case, TEST_TIMEOUT_SECONDS);
        tcase_add_checked_fixture(test_case, enter_test, servers_stop_all);
        tcase_add_loop_test(test_case, &test->check, 0, test->rows);
        suite_add_tcase(suite, test_case);
    }
}

static int run_program(int argc, char **argv, bool with_server)
{
    chosen = argc > 1;
    for (int i = 1; i < argc; i++)
        require_known(argv[i]);
    require(sodium_init() >= 0, "libsodium failed to start");
    signal(SIGPIPE, SIG_IGN);
    /* What a failed test leaves behind becomes our child, so that we can wait for it to end. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    process_prepare_environment();
    temp_root_create();
    if (with_server)
        shared_server_start();

    SRunner *runner = srunner_create(NULL);
    srunner_set_fork_status(runner, CK_FORK);
    add_tests(runner, argv + 1, false);
    add_tests(runner, argv + 1, true);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);

    if (with_server)
        server_stop(shared_server());
    eventually(waitpid(-1, NULL, WNOHANG) < 0);
    temp_root_remove();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_tests(int argc, char **argv)
{
    return run_program(argc, argv, false);
}

int run_tests_with_server(int argc, char **argv)
{
    return run_program(argc, argv, true);
}
