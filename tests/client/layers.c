/* The client's folders, as docs/client.md lists them. */
#include "tests/support/support.h"

#include <string.h>

/* Lowest first. */
static const char *const layers[] = {
    "src/platform/",      "src/base/",         "src/core/",     "src/fields/",    "src/model/",
    "src/http/",          "src/content/",      "src/api/",      "src/sync/base/", "src/sync/store/",
    "src/sync/exchange/", "src/sync/threads/", "src/sync/api/", "cli/base/",      "cli/remote/",
    "cli/folders/",       "cli/commands/",     "cli/main.c",
};

static size_t layer_of(const char *path)
{
    size_t layer = 0;
    while (layer < COUNT(layers) && strstr(path, textf("client-c/%s", layers[layer])) != path)
        layer++;
    require(layer < COUNT(layers), "in no layer: %s", path);
    return layer;
}

TEST(a_folder_includes_nothing_from_above_it)
{
    char *lines =
        expect_exit(run("grep", "-r", "^#include \"client-c/", "client-c/src", "client-c/cli"), 0)
            .out.data;
    for (const char *line; (line = strsep(&lines, "\n")) && *line;)
        require(layer_of(strchr(line, '"') + 1) <= layer_of(line), "%s", line);
}
