/* Files and folders for tests, all under one temporary root that the runner removes. */
#ifndef SAVESLOT_TESTS_FILES_H
#define SAVESLOT_TESTS_FILES_H

#include "tests/support/data.h"

/* A new, empty folder. */
char *temp_folder(void);
/* The absolute path of a product of the build that this test belongs to: built("saveslotd"). */
char *built(const char *name);

/* Makes any missing folders above `path`. Returns `path`. */
const char *file_write(const char *path, struct bytes content);
struct bytes file_read(const char *path);
bool file_exists(const char *path);
void folder_remove(const char *path);

/* The folder that all of a program's tests share. The runner creates and removes it. */
const char *temp_root(void);
void temp_root_create(void);
void temp_root_remove(void);

#endif
