/* Opening a connection that is ready for this build's functions. For db/ only. Any thread. */
#ifndef SERVER_DB_CONNECT_H
#define SERVER_DB_CONNECT_H

#include <libpq-fe.h>

/* Connects and brings the schema up to date. Returns NULL after logging the reason. */
PGconn *db_connect(const char *url);
/* The same, leaving the database as it is. */
PGconn *db_connect_bare(const char *url);

#endif
