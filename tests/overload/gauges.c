#include "tests/overload/gauges.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool is_full_size(void)
{
    return getenv("FULL_SIZE") != NULL;
}

size_t sized(size_t quick, size_t full)
{
    return is_full_size() ? full : quick;
}

void publish_figures(const char *format, ...)
{
    if (!is_full_size())
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}

size_t memory_bytes(pid_t pid, const char *name)
{
    char status[4 * KIB] = "";
    FILE *file = fopen(textf("/proc/%d/status", pid), "re");
    const char *line =
        file && fread(status, 1, sizeof status - 1, file) > 0 ? strstr(status, name) : NULL;
    if (file)
        fclose(file);
    return line ? strtoul(line + strlen(name) + 1, NULL, 10) * KIB : 0;
}

size_t descriptor_count(const struct server *server)
{
    DIR *folder = opendir(textf("/proc/%d/fd", server->process.pid));
    require(folder, "the server has ended:\n%s", server_log(server));
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}
