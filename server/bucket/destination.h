/* A bucket or a folder, as --ship-to and --cold-to name one. Any thread. */
#ifndef SERVER_BUCKET_DESTINATION_H
#define SERVER_BUCKET_DESTINATION_H

#include <stdbool.h>

enum {
    DESTINATION_PART_BYTES = 256
};

/* A folder has only the path. With an empty path, there is no destination. */
struct destination {
    char path[4 * DESTINATION_PART_BYTES];
    char host[DESTINATION_PART_BYTES]; /* with any port */
    char bucket[DESTINATION_PART_BYTES];
    char region[DESTINATION_PART_BYTES];
    char key[DESTINATION_PART_BYTES];
    char secret[DESTINATION_PART_BYTES];
    bool has_tls;
};

/*
 * Reads an absolute path, or http[s]://KEY:SECRET@HOST[:PORT]/BUCKET[/PATH][?region=REGION]. The
 * key and the secret are as the provider shows them, slashes and all.
 */
bool destination_parse(const char *text, struct destination *destination);

#endif
