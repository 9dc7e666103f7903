/* Dependencies point one way, through the folders of docs/architecture.md and docs/client.md. */
#include "tests/support/support.h"

#include <string.h>

/* Lowest first. A file belongs to the first that its path starts with. */
static const char *const server_layers[] = {
    "server/base/",
    "server/bucket/",
    "server/db/",
    "server/http/",
    "server/content/",
    "server/export/",
    "server/providers/",
    "server/console/",
    "server/jobs/",
    "server/api/input/",
    "server/api/worker/",
    "server/api/transfer/",
    "server/api/handlers/",
    "server/api/",
    "server/",
    NULL,
};

static const char *const client_layers[] = {
    "client-c/src/host/",           "client-c/src/base/",
    "client-c/src/rules/",          "client-c/src/core/",
    "client-c/src/fields/",         "client-c/src/protocol/model/",
    "client-c/src/protocol/http/",  "client-c/src/protocol/content/",
    "client-c/src/protocol/api/",   "client-c/src/engine/base/",
    "client-c/src/engine/store/",   "client-c/src/engine/exchange/",
    "client-c/src/engine/threads/", "client-c/src/engine/calls/",
    "client-c/src/engine/api/",     "client-c/src/flat/",
    "client-c/cli/base/",           "client-c/cli/remote/",
    "client-c/cli/folders/",        "client-c/cli/commands/",
    "client-c/cli/main.c",          NULL,
};

static const struct {
    const char *folder;
    const char *const *layers;
} trees[] = {
    {"server", server_layers}, {"client-c/src", client_layers}, {"client-c/cli", client_layers}};

static size_t layer_of(const char *const *layers, const char *path)
{
    size_t layer = 0;
    while (layers[layer] && strstr(path, layers[layer]) != path)
        layer++;
    require(layers[layer], "in no layer: %s", path);
    return layer;
}

TEST_EACH(a_folder_includes_nothing_from_above_it, trees)
{
    const char *const *layers = trees[row].layers;
    char *lines =
        expect_exit(run("grep", "-rE", "^#include \"(server|client-c)/", trees[row].folder), 0)
            .out.data;
    for (const char *line; (line = strsep(&lines, "\n")) && *line;)
        require(layer_of(layers, strchr(line, '"') + 1) <= layer_of(layers, line), "%s", line);
}
