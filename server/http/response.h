/* What a request's reply is, once its handler has run. Whichever thread has the request. */
#ifndef SERVER_HTTP_RESPONSE_H
#define SERVER_HTTP_RESPONSE_H

#include "server/http/request.h"

/* If the request has a problem, makes that the reply. */
void reply_finish(struct request *request);

#endif
