#include "tests/faults/postmaster.h"

#include <signal.h>
#include <stdlib.h>

pid_t postmaster_of(const struct server *server)
{
    const char *path = textf("%s/postgres/postmaster.pid", server->options.data);
    long pid = strtol(file_read(path).data, NULL, 10);
    require(pid > 1, "%s names no process", path);
    return (pid_t)pid;
}

/* Each child has a session of its own, so they are signalled one by one. Returns their ids. */
static const char *signal_family(pid_t parent, int signal_number)
{
    kill(parent, SIGSTOP);
    char *list = file_read(textf("/proc/%d/task/%d/children", parent, parent)).data;
    require(*list, "PostgreSQL's processes are not listed in /proc");
    char *rest = list;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        kill((pid_t)child, signal_number);
    kill(parent, signal_number);
    return list;
}

struct process postmaster_freeze(pid_t postmaster)
{
    const char *wake = textf("trap 'kill -CONT %s %d; exit' TERM; echo set;"
                             " while :; do sleep 1 & wait; done",
                             signal_family(postmaster, SIGSTOP), postmaster);
    struct process waker =
        process_start(&(struct command){.argv = {"setpriv", "--pdeathsig=TERM", "sh", "-c", wake}});
    eventually(file_read(waker.out_path).size > 0);
    return waker;
}

void postmaster_thaw(struct process waker)
{
    process_end(waker, SIGTERM);
}

void postmaster_kill(pid_t postmaster)
{
    signal_family(postmaster, SIGKILL);
}
