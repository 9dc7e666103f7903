#include "server/export/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>

struct zip {
    struct archive *archive;
    struct spool *output; /* NULL once the zip has been given up */
    locale_t utf8;
};

static la_ssize_t append(struct archive *archive, void *context, const void *bytes, size_t size)
{
    (void)archive;
    struct spool *output = ((struct zip *)context)->output;
    if (output)
        spool_append(output, bytes, size);
    return output && output->error ? -1 : (la_ssize_t)size;
}

struct zip *zip_create(struct spool *output)
{
    struct zip *zip = malloc(sizeof *zip);
    if (!zip)
        return NULL;
    *zip = (struct zip){archive_write_new(), output, newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};
    if (zip->archive && zip->utf8 && archive_write_set_format_zip(zip->archive) == ARCHIVE_OK &&
        archive_write_set_options(zip->archive, "compression-level=1") == ARCHIVE_OK &&
        archive_write_set_bytes_per_block(zip->archive, 0) == ARCHIVE_OK &&
        archive_write_open(zip->archive, zip, NULL, append, NULL) == ARCHIVE_OK)
        return zip;
    zip_free(zip);
    return NULL;
}

void zip_free(struct zip *zip)
{
    if (!zip)
        return;
    zip->output = NULL;
    archive_write_free(zip->archive);
    if (zip->utf8)
        freelocale(zip->utf8);
    free(zip);
}

bool zip_begin_entry(struct zip *zip, const char *path, uint64_t size, int64_t modified_seconds,
                     bool deflates)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    /* libarchive marks a name as UTF-8 only if that is the locale's encoding. */
    locale_t former = uselocale(zip->utf8);
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, modified_seconds, 0);
    int chosen = deflates ? archive_write_zip_set_compression_deflate(zip->archive)
                          : archive_write_zip_set_compression_store(zip->archive);
    bool is_begun = chosen == ARCHIVE_OK && archive_write_header(zip->archive, entry) == ARCHIVE_OK;
    uselocale(former);
    archive_entry_free(entry);
    return is_begun;
}

bool zip_write(struct zip *zip, const void *bytes, size_t size)
{
    return size == 0 || archive_write_data(zip->archive, bytes, size) == (la_ssize_t)size;
}

bool zip_finish(struct zip *zip)
{
    return archive_write_close(zip->archive) == ARCHIVE_OK;
}
