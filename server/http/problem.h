/* Every error that the API can answer with. SQL refuses with the same codes. */
#ifndef SERVER_HTTP_PROBLEM_H
#define SERVER_HTTP_PROBLEM_H

#include <stddef.h>

struct problem {
    const char *code;
    unsigned status;
};

extern const struct problem problems[];
extern const size_t problem_count;

/* A code that is not in the table is our own fault, and has the status 500. */
unsigned problem_status(const char *code);

#endif
