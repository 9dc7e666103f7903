/* What came of checking a ticket. Any thread. */
#ifndef SERVER_PROVIDERS_VERDICT_H
#define SERVER_PROVIDERS_VERDICT_H

#include <stdbool.h>

enum ticket_outcome {
    OUTCOME_NONE, /* so far, nothing is wrong */
    OUTCOME_REFUSED,
    OUTCOME_PROVIDER_DOWN,
    OUTCOME_MISCONFIGURED,
};

struct verdict {
    enum ticket_outcome outcome;
    char cause[400]; /* a phrase, which holds no ticket and no secret */
};

/* Returns false. */
bool verdict_fail(struct verdict *verdict, enum ticket_outcome outcome, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
