/* Questions to the user. */
#ifndef SAVESLOT_CLI_BASE_PROMPTS_H
#define SAVESLOT_CLI_BASE_PROMPTS_H

/* A line from the terminal, without echo, or else from standard input. */
const char *ask_secret(const char *prompt);
/* Exits unless the user agrees, or has with --yes. */
void ask_to_confirm(const char *what);
/*
 * For actions too grave for --yes. Returns the line that the user types, or the value of --confirm.
 */
const char *ask_to_type(const char *warning, const char *what);

#endif
