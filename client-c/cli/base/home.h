/* The tool's own folder, where it keeps its accounts and what it remembers. Private to the user. */
#ifndef SAVESLOT_CLI_BASE_HOME_H
#define SAVESLOT_CLI_BASE_HOME_H

/* Exits if a later release has written the folder. */
const char *home_folder(void);
/* Call before writing a record that an earlier format lacks. */
void home_upgrade(void);

#endif
