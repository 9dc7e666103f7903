/* The server's log, on standard error. Any thread. No secret may be passed here. */
#ifndef SERVER_BASE_LOG_H
#define SERVER_BASE_LOG_H

#include <jansson.h>

/* Until this is called, before any thread starts, lines are plain text for a person to read. */
void log_use_json(void);
/* Names the request that this thread's next lines are about, or NULL. Borrows the id. */
void log_about(const char *request_id);

/* Writes one line about something that went wrong. No input can forge another line. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Writes one line at any level: "info", "warning" or "error". Takes the fields, or NULL. */
void log_event(const char *level, const char *message, json_t *fields);

#endif
