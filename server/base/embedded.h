/* Files compiled into the server, each ending in a NUL. */
#ifndef SERVER_BASE_EMBEDDED_H
#define SERVER_BASE_EMBEDDED_H

extern const char embedded_openapi[];
extern const char embedded_functions[];
extern const char embedded_restore_opening[];
extern const char embedded_restore_closing[];
extern const char embedded_shipping[];
/* In order, then NULL. */
extern const char *const embedded_migrations[];
long embedded_migration_count(void);

#endif
