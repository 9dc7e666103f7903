/* Verifying all that a database stores, beside live writes. Main thread. */
#ifndef SERVER_CHECK_H
#define SERVER_CHECK_H

#include <stdbool.h>

/* Prints a line for each fault, and then a summary. True if it reached the end and found none. */
bool check_database(const char *url);

#endif
