#include "client-c/cli/remote/describe.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"

#include <inttypes.h>

const char *version_text(const saveslot_version *version)
{
    return textf("version %" PRId64 " (%s%s%s)", version->version,
                 version->device ? version->device : "", version->device ? ", " : "",
                 version->saved_at ? time_text(version->saved_at) : version->rev);
}

const char *contents_text(const saveslot_version *version)
{
    return textf("%s, %s", count_text(version->file_count, "file"), size_text(version->size));
}

void say_applied(const saveslot_applied *applied)
{
    for (size_t i = 0; i < applied->stat_count; i++) {
        const saveslot_stat *stat = &applied->stats[i];
        say("%s%s%s = %s", stat->name, stat->scope ? ":" : "", stat->scope ? stat->scope : "",
            stat->value.text);
    }
    for (size_t i = 0; i < applied->unlocked_count; i++)
        say("Unlocked %s", applied->unlocked[i]);
    for (size_t i = 0; i < applied->discovered_count; i++)
        say("Discovered %s:%s", applied->discovered[i].journal, applied->discovered[i].entry);
}
