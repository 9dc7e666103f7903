#include "client-c/cli/base/prompts.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *read_line(void)
{
    char *line = NULL;
    ssize_t size = getline(&line, &(size_t){0}, stdin);
    if (line)
        keep(line);
    fail_if_interrupted();
    if (size < 0 || !line)
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    return without_bom(line);
}

const char *ask_secret(const char *prompt)
{
    meter_clear();
    const char *line = isatty(STDIN_FILENO) ? getpass(textf("%s: ", prompt)) : read_line();
    fail_if_interrupted();
    if (!line || !*line)
        fail(EXIT_USAGE, "usage", "%s: none was given. Type it, or send it on standard input.",
             prompt);
    return textf("%s", line);
}

const char *ask_to_type(const char *warning, const char *what)
{
    if (option(OPTION_CONFIRM))
        return trimmed(option(OPTION_CONFIRM));
    if (!isatty(STDIN_FILENO))
        fail(EXIT_USAGE, "usage", "%s To go ahead, add --confirm with %s.", warning, what);
    note("%s Type %s to go ahead.", warning, what);
    const char *answer = read_line();
    return trimmed(answer ? answer : "");
}

void ask_to_confirm(const char *what)
{
    if (option(OPTION_YES))
        return;
    if (!isatty(STDIN_FILENO))
        fail(EXIT_USAGE, "usage", "%s Add --yes to go ahead.", what);
    note("%s Type yes to go ahead.", what);
    const char *answer = read_line();
    char word[5] = "";
    if (!answer || sscanf(answer, "%4s", word) != 1 || strcasecmp(word, "yes") != 0)
        fail(EXIT_FAILED, "cancelled", "Nothing was changed.");
}
