/* For the games that run in a process of their own, and are killed. */
#include <io.h>
#include <signal.h>
#include <stdio.h>

_Noreturn void die_of(int signal_number);

#define raise die_of
#define SIGXFSZ SIGTERM
#define setrlimit(...) needs("a limit on the size of files")
/* Windows has no line buffering. */
#define fputs(text, stream) _write(_fileno(stream), text, (unsigned)strlen(text))
#define setvbuf(stream, ...) _setmode(_fileno(stream), O_BINARY)
