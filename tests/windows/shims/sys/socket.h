/* Sockets, for a file that closes nothing else. */
#include <unistd.h>
#include <ws2tcpip.h>

#define SOCK_CLOEXEC 0
#define MSG_NOSIGNAL 0
#define accept4(listener, address, size, flags) ((int)accept(listener, address, size))
#define close closesocket
/* Its only use is a time limit, which the runner has too. */
#define setsockopt(...) 0

/* Wine 8 ignores MSG_WAITALL. */
static inline int receive(int connection, char *bytes, int size, int flags)
{
    int done = 0, part;
    do
        done += part = recv(connection, bytes + done, size - done, 0);
    while (flags == MSG_WAITALL && part > 0 && done < size);
    return part < 0 ? part : done;
}
#define recv receive
