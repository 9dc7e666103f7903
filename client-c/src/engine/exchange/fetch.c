#include "client-c/src/engine/exchange/fetch.h"

struct copy *saveslot_fetch(struct task *task, const saveslot_version *version,
                            struct copy *nearest)
{
    struct copy *copy = saveslot_task_allocate(task, 1, sizeof *copy);
    const void **data = saveslot_task_allocate(task, version->file_count, sizeof *data);
    saveslot_download *downloads =
        saveslot_task_allocate(task, version->file_count, sizeof *downloads);
    if (!copy || !data || !downloads)
        return NULL;
    *copy = (struct copy){.version = *version, .data = data};

    size_t count = 0;
    saveslot_store_begin(task);
    saveslot_copy_list(task, nearest);
    for (size_t i = 0; i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        data[i] = saveslot_content_read(task, file);
        if (data[i])
            continue;
        saveslot_content previous = saveslot_content_before(task, file, nearest);
        downloads[count++] = (saveslot_download){
            .file = file, .previous = previous.data ? previous : (saveslot_content){0}};
    }
    saveslot_store_end(task);

    if (count > 0 && CALL(task, saveslot_download_files, version, downloads, count)) {
        for (size_t i = 0; i < count; i++)
            data[downloads[i].file - version->files] = saveslot_task_adopt(task, downloads[i].data);
    }
    return failed(task) ? NULL : copy;
}
