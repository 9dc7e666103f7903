/* The work that no request waits for. Every server runs it; the database keeps them apart. */
#ifndef SERVER_JOBS_JOBS_H
#define SERVER_JOBS_JOBS_H

#include <stdbool.h>

struct jobs;

/* Runs the jobs now and then, on threads of their own. Borrows the URL. */
struct jobs *jobs_start(const char *database_url);
void jobs_stop(struct jobs *jobs);

/* Runs every job to its end on this thread, treating all slots as idle. */
bool jobs_run_now(const char *database_url);

#endif
