/* Accepts connections, and hands them to libmicrohttpd. For http/ only, on the event loop. */
#ifndef SERVER_HTTP_LISTENER_H
#define SERVER_HTTP_LISTENER_H

#include <microhttpd.h>
#include <stdbool.h>

struct listener {
    int socket; /* -1 once it is closed */
    int spare;  /* a descriptor to give up when there is no other */
    bool has_tls;
};

/* Takes the socket. */
struct listener listener_open(int socket, bool has_tls);
/* Accepts some of those that wait, and at most `room`. */
void listener_accept(struct listener *listener, struct MHD_Daemon *daemon, size_t room);
void listener_close(struct listener *listener);

#endif
