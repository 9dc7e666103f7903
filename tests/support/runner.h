/*
 * Declares tests and runs them with Check. A file is a suite, and its tests register themselves:
 *
 *     TEST(a_save_comes_back)
 *     {
 *         ck_assert(...);
 *     }
 *
 * The program's arguments, if any, name the suites and tests to run.
 */
#ifndef SAVESLOT_TESTS_RUNNER_H
#define SAVESLOT_TESTS_RUNNER_H

#include <check.h>
#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

#define TEST(name) DECLARE_TEST(name, 1, false)
/* Runs once for each element of an array, with its index in `row`. */
#define TEST_EACH(name, array) DECLARE_TEST(name, COUNT(array), false)
/* Runs after all the others, whichever were chosen. */
#define FINAL_TEST(name) DECLARE_TEST(name, 1, true)

/* Each is the whole of a main(). The second starts shared_server() first. */
int run_tests(int argc, char **argv);
int run_tests_with_server(int argc, char **argv);

/* Whether the program's arguments left some tests out. */
bool tests_were_chosen(void);

/* Fails the test with a message. Unlike ck_assert_msg, it also works before the tests start. */
#define require(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Waits for a condition to come true, and fails the test if it hasn't within 30 seconds. */
#define eventually(condition)                                     \
    for (int waited_ms = 0; !(condition); waited_ms += 5) {       \
        require(waited_ms < 30000, "never true: %s", #condition); \
        sleep_ms(5);                                              \
    }
void sleep_ms(int duration_ms);

struct test {
    TTest check;
    int rows;
    bool final;
    struct test *next;
};
void register_test(struct test *test);

#define DECLARE_TEST(name, row_count, is_final)                                                   \
    static void name(int row);                                                                    \
    __attribute__((constructor)) static void register_##name(void)                                \
    {                                                                                             \
        static struct test test = {{#name, name, __FILE__, __LINE__}, row_count, is_final, NULL}; \
        register_test(&test);                                                                     \
    }                                                                                             \
    static void name(__attribute__((unused)) int row)

#endif
