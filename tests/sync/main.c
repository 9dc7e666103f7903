#include "tests/sync/devices.h"

#include <string.h>

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--device") == 0)
        return device_program(argv + 2);
    return run_tests_with_server(argc, argv);
}
