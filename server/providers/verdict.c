#include "server/providers/verdict.h"

#include <stdarg.h>
#include <stdio.h>

bool verdict_fail(struct verdict *verdict, enum ticket_outcome outcome, const char *format, ...)
{
    verdict->outcome = outcome;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->cause, sizeof verdict->cause, format, arguments);
    va_end(arguments);
    return false;
}
