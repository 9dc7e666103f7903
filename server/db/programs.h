/* Finding and running PostgreSQL's own programs. For db/ only. Any thread. */
#ifndef SERVER_DB_PROGRAMS_H
#define SERVER_DB_PROGRAMS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * How a program sees the cluster's folder: through a descriptor that it inherits. So the folder
 * may have any path, even one that the account PostgreSQL runs as can't walk.
 */
#define PROGRAMS_CLUSTER_PATH "/proc/self/fd/3"

enum {
    OLDEST_POSTGRESQL = 15,
    NEWEST_POSTGRESQL = 40, /* as far as a search goes */
    PROGRAMS_MAX_ARGUMENTS = 20,
};

struct programs {
    int data_folder; /* borrowed; only programs_start() needs it */
    long version;    /* major */
    char directory[PATH_MAX];
};

/* Finds the folder that has the program `name`, in the newest of these major versions. */
bool programs_find(struct programs *programs, const char *name, long oldest, long newest);
/* The major version that made the cluster in `folder`, or 0 if there is none. */
long programs_version_needed(int data_folder, const char *folder);

/*
 * Opens and locks a cluster's folder. All its processes inherit that lock, so this waits for any
 * that outlived a killed saveslotd, which are already stopping. Returns the descriptor, or -1.
 */
int programs_lock(int data_folder, const char *folder);

/*
 * Starts a program on the cluster in `folder`, as that folder's owner, with `input` to read and
 * postgres.log to write. It is told to stop if this process dies. Returns its id, or -1.
 */
pid_t programs_start(const struct programs *programs, const char *folder,
                     const char *const arguments[], const char *input);
/* The same, waiting for it to succeed. */
bool programs_run(const struct programs *programs, const char *folder,
                  const char *const arguments[], const char *input);
/*
 * Starts a shell script in the same way, in a process group of its own, beside a cluster that may
 * be running. No other user can read the script.
 */
pid_t programs_start_script(int cluster, const char *script, const char *const arguments[],
                            int output);
/*
 * Starts a client, such as psql, as ourselves. It dies if we do, and reports its own failures on
 * standard error. Returns its id, or -1 after logging why.
 */
pid_t programs_start_client(const struct programs *programs, const char *const arguments[],
                            const char *password, int input, int output);
/* Whether a child, which may be -1, ends in success. */
bool programs_await(pid_t child);

#endif
