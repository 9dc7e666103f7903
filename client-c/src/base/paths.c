#include "client-c/src/base/paths.h"

#include "client-c/src/host/files.h"
#include "common/buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool saveslot_make_folders(const char *path)
{
    char *parent = strdup(path);
    if (!parent)
        return false;
    /* A parent may be a drive or a share, which can't be made: only the last step decides. */
    for (char *end = parent; (end = strpbrk(end, SAVESLOT_PATH_SEPARATORS)) != NULL; end++) {
        char separator = *end;
        *end = '\0';
        saveslot_make_folder(parent);
        *end = separator;
    }
    free(parent);
    return saveslot_make_folder(path);
}

char *saveslot_partial_path(const char *path, const char *tag, size_t index)
{
    size_t folder_size = strlen(path);
    while (folder_size > 0 && !strchr(SAVESLOT_PATH_SEPARATORS, path[folder_size - 1]))
        folder_size--;
    char name[64];
    snprintf(name, sizeof name, ".saveslot-%.16s-%" PRIu64, tag, (uint64_t)index);
    struct saveslot_buffer partial = {0};
    saveslot_buffer_add(&partial, path, folder_size);
    if (!saveslot_buffer_add_text(&partial, name))
        saveslot_buffer_free(&partial);
    return partial.bytes;
}
