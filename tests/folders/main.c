#include "tests/support/support.h"

int main(int argc, char **argv)
{
    return run_tests_with_server(argc, argv);
}
