/* A real nginx in front of the shared server: its default 1 MiB body limit, and gzip on. */
#ifndef SAVESLOT_TESTS_NGINX_H
#define SAVESLOT_TESTS_NGINX_H

/*
 * Returns its port on 127.0.0.1. It ends with the test. `listen_options` (such as "ssl") and
 * `directives` for its server block may be empty.
 */
int nginx_launch(const char *listen_options, const char *directives);

#endif
