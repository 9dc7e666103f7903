/* A request's headers, as libmicrohttpd read them. For http/ only. */
#ifndef SERVER_HTTP_FRAMING_H
#define SERVER_HTTP_FRAMING_H

#include "server/http/exchange.h"

/*
 * Copies the headers into the request, and sets its declared size. Returns false after recording a
 * problem if a proxy might find the request's end or its sender elsewhere than we do. The
 * connection must then close.
 */
bool framing_read(struct exchange *exchange, const char *http_version);

#endif
