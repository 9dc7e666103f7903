#include "tests/bench/program.h"

#include "tests/bench/bench.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

FILE *program_output(const char *const *arguments)
{
    FILE *output = tmpfile();
    if (!output)
        die("cannot write a temporary file");
    pid_t pid = fork();
    if (pid == 0) {
        dup2(fileno(output), STDOUT_FILENO);
        execvp(arguments[0], (char *const *)arguments);
        _exit(EXIT_FAILURE);
    }
    int status;
    if (waitpid(pid, &status, 0) < 0 || status != 0)
        die("the %s program failed, or is not installed", arguments[0]);
    rewind(output);
    return output;
}
