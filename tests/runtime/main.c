/* Tests of saveslotd as an operator runs it: its commands, logs, metrics and bad days. */
#include "tests/support/support.h"

int main(int argc, char **argv)
{
    return run_tests_with_server(argc, argv);
}
