/* Starts this program again as a game, and kills it as the Task Manager would. */
#include "tests/sync/devices.h"
#include "tests/sync/races.h"

#include <process.h>
#include <stdlib.h>
#include <windows.h>

extern int (*other_program)(char **arguments);

__attribute__((constructor)) static void offer_games(void)
{
    other_program = device_program;
}

_Noreturn void die_of(int signal_number);

void die_of(int signal_number)
{
    TerminateProcess(GetCurrentProcess(), 128 + (UINT)signal_number);
    abort();
}

static void die_later(void *delay_ms)
{
    Sleep(*(DWORD *)delay_ms);
    die_of(SIGALRM);
}

void die_within(uint64_t *seed, int ms)
{
    static DWORD delay_ms;
    /* Under Wine, a save takes several times as long. */
    delay_ms = 1 + (DWORD)random_below(seed, 5 * (uint64_t)ms);
    _beginthread(die_later, 0, &delay_ms);
}

char *built(const char *name)
{
    if (strcmp(name, "tests/sync") != 0)
        needs("a Linux program");
    struct bytes path = bytes_new(MAX_PATH);
    GetModuleFileNameA(NULL, path.data, MAX_PATH);
    return path.data;
}

struct process process_start(const struct command *command)
{
    if (strcmp(command->argv[0], built("tests/sync")) != 0)
        needs("a Linux program");
    char *line = "";
    for (const char *const *word = command->argv; *word; word++)
        line = textf("%s\"%s\" ", line, *word);
    const char *out_path = textf("%s/out", temp_folder());
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE out = CreateFileA(out_path, GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_NEW,
                             FILE_ATTRIBUTE_NORMAL, NULL);
    STARTUPINFOA start = {
        .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = out, .hStdError = out};
    PROCESS_INFORMATION child;
    require(CreateProcessA(command->argv[0], line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child),
            "%s did not start", line);
    CloseHandle(out);
    CloseHandle(child.hThread);
    return (struct process){.pid = (pid_t)child.hProcess, .out_path = out_path};
}

struct outcome process_wait(struct process process)
{
    int status = -1;
    _cwait(&status, process.pid, _WAIT_CHILD);
    if (status == NOT_RUN)
        needs("what its game lacks");
    return (struct outcome){.status = status, .out = file_read(process.out_path)};
}

struct outcome expect_exit_at(const char *file, int line, struct outcome outcome, int status)
{
    if (outcome.status != status)
        fail_at(file, line, "it ended with %d, not %d: %s", outcome.status, status,
                outcome.out.data);
    return outcome;
}
