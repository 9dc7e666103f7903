/* Tests of the continuous backup. Each has a bucket and a data folder of its own. */
#include "tests/support/support.h"

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
