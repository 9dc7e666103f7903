#include "tests/released/tracer.h"

#include "tests/support/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SYSTEM_CALL_STOP = SIGTRAP | 0x80
};

static bool begins_change(pid_t child)
{
    static const unsigned long changes[] = {
        SYS_write,     SYS_pwrite64, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
        SYS_renameat2, SYS_unlinkat, SYS_mkdirat,
#ifdef SYS_rename /* newer architectures have only the calls above */
        SYS_rename,    SYS_renameat, SYS_unlink,    SYS_mkdir, SYS_rmdir,
#endif
    };
    struct __ptrace_syscall_info call;
    require(ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call) > 0, "ptrace: %s",
            strerror(errno));
    for (size_t i = 0; call.op == PTRACE_SYSCALL_INFO_ENTRY && i < COUNT(changes); i++)
        if (call.entry.nr == changes[i])
            return true;
    return false;
}

static _Noreturn void become(const struct command *command)
{
    for (size_t i = 0; i < COUNT(command->env) && command->env[i]; i++)
        putenv((char *)command->env[i]);
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1); /* the leak checker traces the program itself */
    int nothing = open("/dev/null", O_RDWR);
    if (dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0 &&
        (!command->folder || chdir(command->folder) == 0) && ptrace(PTRACE_TRACEME, 0, 0, 0) == 0)
        execv(command->argv[0], (char *const *)command->argv);
    _exit(EXIT_FAILURE);
}

bool run_until_change(const struct command *command, int nth)
{
    pid_t child = fork();
    if (child == 0)
        become(command);
    int status;
    require(waitpid(child, &status, 0) == child && WIFSTOPPED(status), "can't trace %s",
            command->argv[0]);
    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
    for (long signal_number = 0; nth > 0;) {
        ptrace(PTRACE_SYSCALL, child, 0, signal_number);
        waitpid(child, &status, 0);
        if (!WIFSTOPPED(status)) {
            require(status == 0, "%s failed", command->argv[0]);
            return false;
        }
        signal_number = WSTOPSIG(status) == SYSTEM_CALL_STOP ? 0 : WSTOPSIG(status);
        nth -= !signal_number && begins_change(child);
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return true;
}
