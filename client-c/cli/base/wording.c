#include "client-c/cli/base/wording.h"

#include "client-c/cli/base/memory.h"

#include <inttypes.h>
#include <time.h>

const char *size_text(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    if (bytes < 1024)
        return textf("%" PRIu64 " B", bytes);
    size_t unit = bytes < 1 << 20 ? 0 : bytes < 1 << 30 ? 1 : 2;
    return textf("%.1f %s", (double)bytes / (1 << 10 * (unit + 1)), units[unit]);
}

const char *time_text(const char *rfc3339)
{
    struct tm parts = {0};
    char text[32];
    if (!rfc3339 || !strptime(rfc3339, "%Y-%m-%dT%H:%M:%S", &parts))
        return rfc3339;
    time_t moment = timegm(&parts);
    return localtime_r(&moment, &parts) && strftime(text, sizeof text, "%F %T", &parts)
               ? textf("%s", text)
               : rfc3339;
}

const char *count_text(size_t count, const char *noun)
{
    return textf("%zu %s%s", count, noun, count == 1 ? "" : "s");
}
