/* The server's log, on standard error. Any thread. No secret may be passed here. */
#ifndef SERVER_BASE_LOG_H
#define SERVER_BASE_LOG_H

/* Writes one line. Control characters become spaces, so no input can forge another. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
