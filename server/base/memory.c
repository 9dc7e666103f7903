#include "server/base/memory.h"

#include "server/base/text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A control group is bound by the caps of all those above it. Shortens `group`. */
static void lower_to_caps(uint64_t *limit, const char *mount, char *group, const char *file_name)
{
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX];
        char text[32];
        uint64_t cap;
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file_name);
        FILE *file = fopen(path, "re");
        if (file && fscanf(file, "%31s", text) == 1 && text_to_count(text, &cap) && cap < *limit)
            *limit = cap;
        if (file)
            fclose(file);
    }
}

uint64_t memory_limit_bytes(void)
{
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX / 2]; groups && fgets(line, sizeof line, groups);) {
        char *version_1 = strstr(text_trim(line), ":memory:");
        if (version_1)
            lower_to_caps(&limit, "/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
                          "memory.limit_in_bytes");
        else if (strncmp(line, "0::", 3) == 0)
            lower_to_caps(&limit, "/sys/fs/cgroup", line + 3, "memory.max");
    }
    if (groups)
        fclose(groups);
    return limit;
}
