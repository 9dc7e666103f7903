#include "server/base/log.h"

#include "server/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool is_json;
static _Thread_local const char *current_request_id;

void log_use_json(void)
{
    is_json = true;
}

void log_about(const char *request_id)
{
    current_request_id = request_id;
}

static json_t *timestamp(void)
{
    struct timespec now;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &(struct tm){0}));
    return json_sprintf("%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

void log_event(const char *level, const char *message, json_t *fields)
{
    json_t *entry = is_json ? json_pack("{so ss ss ss*}", "time", timestamp(), "level", level,
                                        "message", message, "request_id", current_request_id)
                            : NULL;
    json_object_update_new(entry, fields);
    char *line = json_dumps(entry, JSON_COMPACT | JSON_REAL_PRECISION(12));
    fprintf(stderr, line ? "%s\n" : "saveslotd: %s\n", line ? line : message);
    free(line);
    json_decref(entry);
}

void log_line(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = ' ';
    text_make_valid(message);
    log_event("error", text_trim(message), NULL);
}
