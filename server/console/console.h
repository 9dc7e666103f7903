/* The operator's console: static files that call the same API as any other program. */
#ifndef SERVER_CONSOLE_CONSOLE_H
#define SERVER_CONSOLE_CONSOLE_H

#include "server/http/route.h"

/* Serves the file that the route's {path} names, or the page itself if there is no {path}. */
void console_file(struct request *request, struct worker *worker);
/* Adds the final slash, without which the page's relative links would miss. */
void console_redirect(struct request *request, struct worker *worker);

#endif
