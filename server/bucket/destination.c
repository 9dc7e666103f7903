#include "server/bucket/destination.h"

#include <stdio.h>
#include <string.h>

#define REGION "?region="

/* Copies `length` bytes, which must be some and must fit, and steps over them. */
static bool take(const char **text, size_t length, char part[DESTINATION_PART_BYTES])
{
    snprintf(part, DESTINATION_PART_BYTES, "%.*s", (int)length, *text);
    *text += length;
    return length > 0 && length < DESTINATION_PART_BYTES;
}

static bool skip(const char **text, const char *prefix)
{
    bool is_there = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* pgBackRest refuses a slash at the end. */
static bool take_path(const char **text, size_t length, struct destination *destination)
{
    const char *start = *text;
    *text += length;
    while (length > 0 && start[length - 1] == '/')
        length--;
    snprintf(destination->path, sizeof destination->path, "%.*s", length ? (int)length : 1,
             length ? start : "/");
    return length < sizeof destination->path && !strstr(destination->path, "//");
}

bool destination_parse(const char *text, struct destination *destination)
{
    *destination = (struct destination){.region = "us-east-1"};
    if (*text == '/')
        return take_path(&text, strlen(text), destination);
    const char *at = strrchr(text, '@');
    destination->has_tls = skip(&text, "https://");
    return at && (destination->has_tls || skip(&text, "http://")) &&
           take(&text, strcspn(text, ":@"), destination->key) && skip(&text, ":") &&
           take(&text, (size_t)(at - text), destination->secret) && skip(&text, "@") &&
           take(&text, strcspn(text, "/? "), destination->host) && skip(&text, "/") &&
           take(&text, strcspn(text, "/? "), destination->bucket) &&
           take_path(&text, *text == '/' ? strcspn(text, "?") : 0, destination) &&
           (!skip(&text, REGION) || take(&text, strcspn(text, "& "), destination->region)) &&
           !*text;
}
