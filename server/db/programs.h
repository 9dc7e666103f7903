/* Finding and running PostgreSQL's own programs. For db/ only. Main thread. */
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

struct programs {
    int data_folder; /* borrowed */
    char directory[PATH_MAX];
};

/* Finds the version that made the folder's cluster, or else the newest. Logs a failure. */
bool programs_find(struct programs *programs, int data_folder);
/* Finds pg_dump and its kin: of a server's own major version, or else the newest. */
bool programs_find_clients(struct programs *programs, long version);

/*
 * Starts a program on the cluster in `folder`, as that folder's owner, with `input` to read and
 * postgres.log to write. It is told to stop if this process dies. Returns its id, or -1.
 */
pid_t programs_start(const struct programs *programs, const char *folder,
                     const char *const arguments[], const char *input);
/* The same, waiting for it to succeed. */
bool programs_run(const struct programs *programs, const char *folder,
                  const char *const arguments[], const char *input);
/* Whether a child, which may be -1, ends in success. */
bool programs_await(pid_t child);

#endif
