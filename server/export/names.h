/*
 * Paths that are safe to unpack on any system, and distinct even on a disk that ignores case or
 * Unicode form. A zeroed namer is empty. One thread at a time uses each.
 */
#ifndef SERVER_EXPORT_NAMES_H
#define SERVER_EXPORT_NAMES_H

#include <jansson.h>

struct namer {
    json_t *given; /* each path and folder so far, to what it became */
    json_t *taken; /* each of those results, folded, to how many have wanted it */
};

/*
 * What a slot's name or a file's path becomes: itself, where it can. The same path gives the same
 * result, which lasts until the namer is cleared. NULL if memory runs out.
 */
const char *namer_name(struct namer *namer, const char *path);
void namer_clear(struct namer *namer);

#endif
