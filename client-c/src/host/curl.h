/* The default HTTP function, on libcurl. One thread at a time may use a set of connections. */
#ifndef SAVESLOT_HOST_CURL_H
#define SAVESLOT_HOST_CURL_H

#include "saveslot_host.h"

struct saveslot_curl;

/* Makes *curl, which keeps connections open between requests, if it is NULL. */
saveslot_http_result saveslot_curl_run(struct saveslot_curl **curl, saveslot_http *http);
void saveslot_curl_free(struct saveslot_curl *curl);

#endif
