/* Short text that people type, such as names. A fault is recorded as the request's problem. */
#ifndef SERVER_API_INPUT_LINES_H
#define SERVER_API_INPUT_LINES_H

#include "server/api/input/fields.h"

/* Without outer spaces of any script. NULL if it is absent or blank. */
const char *field_line(const struct fields *fields, const char *name, size_t max_bytes);
const char *field_required_line(const struct fields *fields, const char *name, size_t max_bytes);
/* Such a line that names a stat, a scope, an achievement, a journal, an entry or a leaderboard. */
const char *field_progress_name(const struct fields *fields, const char *name, bool is_required);
/* The same for one of the route's parameters. */
const char *progress_name_parameter(struct request *request, const char *name);
/* A name without letter case or Unicode form, for comparing and searching. NULL stays NULL. */
const char *name_key(struct request *request, const char *name);

#endif
