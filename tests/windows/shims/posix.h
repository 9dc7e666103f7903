/* Comes before each test's own includes, with what MinGW lacks. */
#ifndef SAVESLOT_TESTS_WINDOWS_POSIX_H
#define SAVESLOT_TESTS_WINDOWS_POSIX_H

#include <fcntl.h>
#include <stddef.h>

/* Ends the test, which the runner then lists as not run. */
_Noreturn void needs(const char *what);
#define NOT_RUN 77

#define O_CLOEXEC O_BINARY
#define SIGKILL 9
#define SIGALRM 14
#define setenv(...) needs("locales")
#define utimensat(...) 0

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
char *stpcpy(char *to, const char *from);
char *strsep(char **rest, const char *separators);
char *strcasestr(const char *text, const char *part);

#endif
