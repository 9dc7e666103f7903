/* How large a campaign is, and readings of the server that it runs against. Any thread. */
#ifndef SAVESLOT_TESTS_OVERLOAD_GAUGES_H
#define SAVESLOT_TESTS_OVERLOAD_GAUGES_H

#include "tests/api/steps.h"

/* Whether FULL_SIZE is set, as the long targets do. */
bool is_full_size(void);
size_t sized(size_t quick, size_t full);
/* Prints a line of figures, at full size only. */
void publish_figures(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A line of /proc/PID/status, such as "VmHWM", in bytes; 0 if the process has gone. */
size_t memory_bytes(pid_t pid, const char *name);
size_t descriptor_count(const struct server *server);
/* A server on the shared database whose memory is worth reading, also under ASan. */
#define MEASURABLE .env = {"ASAN_OPTIONS=exitcode=99:quarantine_size_mb=1"}

#endif
