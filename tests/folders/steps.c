#include "tests/folders/steps.h"

/* So that the tool need not wait for them to settle. */
#define BACKDATE "find -L . -newermt 2020-01-01 -exec touch -c -d 2019-01-01 {} + 2>/dev/null"

const char *shell(struct device device, const char *script)
{
    return expect_exit(run_command(.argv = {"sh", "-ec", script}, .folder = device.folder), 0)
        .out.data;
}

void change(struct device device, const char *script)
{
    shell(device, textf("mkdir -p game; cd game; %s; " BACKDATE " || :", script));
}

const char *run_playing(struct device device, int exit_code, const char *script)
{
    return cli(device, exit_code, "run", "a", "game", "--", "sh", "-c",
               textf("cd game; %s; " BACKDATE "; exit %d", script, exit_code));
}

const char *observed(struct device device)
{
    return shell(device, "cd game; { find . -type d -printf '%p/\\n' -o -printf '%p %M %.17T@\\n';"
                         " find . -type f -exec sha256sum {} +; } | LC_ALL=C sort");
}

const char *paths_on_server(struct device device)
{
    json_t *head = json_loads(cli(device, 0, "ls", "a", "--json"), 0, NULL);
    const json_t *files = json_object_get(head, "files");
    const char *paths = "";
    for (size_t i = 0; i < json_array_size(files); i++)
        paths = textf("%s%s%s", paths, i ? " " : "",
                      json_string_value(json_object_get(json_array_get(files, i), "path")));
    json_decref(head);
    return paths;
}

saveslot_client *library_beside(struct device device)
{
    saveslot_client *client = open_client(.server = NULL);
    saveslot_credentials credentials = {
        .device_key = unique_name(),
        .pairing_code = json_text(cli(device, 0, "pair", "--json"), "pairing_code"),
    };
    expect_ok(client, saveslot_sign_in(client, &credentials, NULL));
    return client;
}
