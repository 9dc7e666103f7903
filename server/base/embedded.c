#include "server/base/embedded.h"

#include <stddef.h>

#ifndef EMBEDDED_DIR
#define EMBEDDED_DIR "build/embedded"
#endif

#define EMBED(name, path)                                                              \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(embedded_openapi, "openapi.yaml");
EMBED(embedded_functions, EMBEDDED_DIR "/functions.sql");
EMBED(embedded_restore_opening, "server/db/restore_opening.sql");
EMBED(embedded_restore_closing, "server/db/restore_closing.sql");
EMBED(embedded_shipping, "server/db/shipping.sh");

extern const char embedded_migration_1[];
EMBED(embedded_migration_1, "sql/migrations/001_first_schema.sql");
extern const char embedded_migration_2[];
EMBED(embedded_migration_2, EMBEDDED_DIR "/migration_2.sql");

const char *const embedded_migrations[] = {embedded_migration_1, embedded_migration_2, NULL};

long embedded_migration_count(void)
{
    return sizeof embedded_migrations / sizeof *embedded_migrations - 1;
}
