/* A zip that is written as it goes: the only code that knows libarchive. One thread at a time. */
#ifndef SERVER_EXPORT_ZIP_H
#define SERVER_EXPORT_ZIP_H

#include "server/base/spool.h"

struct zip;

/* Appends to `output`, which it borrows, and which may be emptied between calls. */
struct zip *zip_create(struct spool *output);
/* Unless zip_finish() came first, the zip gets no directory, so no reader takes it for whole. */
void zip_free(struct zip *zip);

/* Each returns false if memory or the spool failed. `size` bytes must follow a new entry. */
bool zip_begin_entry(struct zip *zip, const char *path, uint64_t size, int64_t modified_seconds,
                     bool deflates);
bool zip_write(struct zip *zip, const void *bytes, size_t size);
bool zip_finish(struct zip *zip);

#endif
