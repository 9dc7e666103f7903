/* Joins the library's host interface to the JavaScript in src/. The Worker's one thread. */
#ifndef SAVESLOT_WEB_HOST_H
#define SAVESLOT_WEB_HOST_H

#include "saveslot_flat.h"

/* In imports.js. The first two suspend their caller. */
saveslot_http_result web_fetch(saveslot_http *http, const char *method, const char *url,
                               const saveslot_http_header *headers, size_t header_count,
                               double body_size, int stall_timeout_ms);
void web_sleep(double ms);
bool web_flush(int descriptor);

/* For the JavaScript: a handle that has this host, and the members of a request. */
int32_t web_new(void);
bool web_read_body(saveslot_http *http, void *bytes, size_t size);
bool web_reply_status(saveslot_http *http, int status);
bool web_reply_header(saveslot_http *http, const char *name, const char *value);
bool web_reply_body(saveslot_http *http, const void *bytes, size_t size);
bool web_may_continue(saveslot_http *http);
void web_set_error(saveslot_http *http, const char *error);

#endif
