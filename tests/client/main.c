/* Tests of saveslot.h and of the command-line tool, against the real server. */
#include "tests/support/support.h"

int main(int argc, char **argv)
{
    return run_tests_with_server(argc, argv);
}
