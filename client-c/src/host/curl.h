/* The default HTTP function, on libcurl. One thread at a time may use a set of connections. */
#ifndef SAVESLOT_HOST_CURL_H
#define SAVESLOT_HOST_CURL_H

#include "saveslot_host.h"

struct saveslot_curl;

/*
 * Keeps connections open between requests; or NULL. Make it while opening: the TLS library
 * registers its clean-up now, so that runs after any exit handler in which the program closes its
 * store.
 */
struct saveslot_curl *saveslot_curl_new(void);
saveslot_http_result saveslot_curl_run(struct saveslot_curl *curl, saveslot_http *http);
void saveslot_curl_free(struct saveslot_curl *curl);

#endif
