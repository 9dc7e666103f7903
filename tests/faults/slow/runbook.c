#include "tests/faults/slow/runbook.h"

#include <stdlib.h>

static char *commands_under(const char *heading)
{
    static const char fence[] = "```sh\n";
    const char *section = strstr(file_read("docs/operations.md").data, textf("# %s\n", heading));
    require(section, "the runbook has no section \"%s\"", heading);
    const char *start = strstr(section, fence) + strlen(fence);
    return textf("%.*s", (int)(strstr(start, "\n```") - start), start);
}

struct outcome follow(struct server *server, const char *heading, const char *folder,
                      const char *backup)
{
    const char *data = server->options.data;
    struct outcome outcome = {0};
    char *lines = commands_under(heading);
    for (const char *line; (line = strsep(&lines, "\n"));) {
        expect_exit(outcome, 0);
        if (strcmp(line, "systemctl stop saveslot") == 0)
            server_stop(server);
        else if (strcmp(line, "systemctl start saveslot") == 0)
            server_restart(server);
        else
            outcome =
                run_command(.argv = {"sh", "-c", text_replace(line, "/var/lib/saveslot", data)},
                            .env = {textf("PATH=%s:%s", built(""), getenv("PATH")),
                                    textf("SAVESLOT_DATA=%s", data),
                                    textf("SAVESLOT_SERVER=%s", server->url),
                                    textf("SAVESLOT_HOME=%s", folder),
                                    textf("SAVESLOT_ADMIN_TOKEN=%s", ADMIN_TOKEN),
                                    "SAVESLOT_GAME=default", textf("BACKUP=%s", backup)},
                            .folder = folder);
    }
    return outcome;
}
