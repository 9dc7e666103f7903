/* Small files and folders. Unless it returns a bool, a function exits if it fails. */
#ifndef SAVESLOT_CLI_BASE_FILES_H
#define SAVESLOT_CLI_BASE_FILES_H

#include <stdbool.h>
#include <stdint.h>

/* A short file name that stands for any text. */
const char *name_for(const char *text);

char *without_bom(char *text);
/* "-" is standard input. A BOM is dropped. */
char *read_text(const char *path);
/* NULL if there is no such file. */
char *read_text_if_any(const char *path);
/* As read_text(), for JSON. A slip in it is named with its line. */
const char *read_json_text(const char *path);
/* Atomically and durably, readable by the user alone. Makes the folders above it. */
void write_private(const char *path, const char *text);

/* "-", a pipe or a device. */
bool is_stream(const char *path);
/* Or a link to one. */
bool is_folder(const char *path);
const char *folder_of(const char *path);
/* Creates a folder and its parents, with the permissions that the umask allows. */
void make_folders(const char *path);
/* Follows no link. A path that does not exist is fine. */
void remove_tree(const char *path);
/* Does the same when the tool exits, however it fails. */
void remove_at_exit(const char *path);
/* The path of a file that is gone once the tool exits. */
const char *scratch_file(void);

/* Until the end, or until at least `enough_bytes` have gone. */
bool copy_stream(int from, int to, uint64_t enough_bytes);
/* To a new private file, which is not flushed. */
bool copy_file(const char *from, const char *to);

#endif
