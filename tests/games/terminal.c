#include "tests/games/terminal.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 30
};

struct terminal *terminal_open(const struct command *command)
{
    struct terminal *terminal = (void *)bytes_new(sizeof *terminal).data;
    terminal->output = bytes_of("");
    terminal->pid =
        forkpty(&terminal->master, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 80});
    require(terminal->pid >= 0, "no terminal could be made");
    if (terminal->pid > 0)
        return terminal;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    for (size_t i = 0; i < COUNT(command->env) && command->env[i]; i++)
        putenv((char *)command->env[i]);
    if (!command->folder || chdir(command->folder) == 0)
        execv(command->argv[0], (char *const *)command->argv);
    _exit(127);
}

/* False once the program has gone. */
static bool take_output(struct terminal *terminal, int wait_ms)
{
    char chunk[16 * KIB];
    for (; poll(&(struct pollfd){terminal->master, POLLIN, 0}, 1, wait_ms) > 0; wait_ms = 0) {
        ssize_t size = read(terminal->master, chunk, sizeof chunk);
        if (size <= 0)
            return false;
        terminal->output = bytes_join(terminal->output, (struct bytes){chunk, (size_t)size});
    }
    return true;
}

void press(struct terminal *terminal, const char *keys)
{
    take_output(terminal, 0);
    terminal->output = bytes_of("");
    require(write(terminal->master, keys, strlen(keys)) == (ssize_t)strlen(keys), "keys were lost");
}

static const char *screen(const struct terminal *terminal)
{
    char *text = bytes_new(terminal->output.size).data, *out = text;
    for (const char *at = terminal->output.data; *at; at += *at != '\0') {
        if (strncmp(at, "\033[H", 3) == 0)
            out = text;
        if (*at == '\033')
            at += 1 + strspn(at + 1, "[?;0123456789");
        else if (*at != '\r')
            *out++ = *at;
    }
    *out = '\0';
    return text;
}

const char *see_at(const char *file, int line, struct terminal *terminal, const char *text)
{
    for (time_t deadline = time(NULL) + PATIENCE_SECONDS;;) {
        bool running = take_output(terminal, 20);
        if (strstr(screen(terminal), text))
            return screen(terminal);
        if (!running || time(NULL) > deadline)
            fail_at(file, line, "no \"%s\" on the screen:\n%s", text, screen(terminal));
    }
}

int terminal_wait(struct terminal *terminal)
{
    while (take_output(terminal, 100))
        continue;
    int status;
    require(waitpid(terminal->pid, &status, 0) == terminal->pid, "the program was lost");
    close(terminal->master);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
