/* The public calls that change slots. The game's thread. */
#include "client-c/src/engine/store/edits.h"
#include "client-c/src/engine/store/seen.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"

static void begin_edit(struct task *task)
{
    saveslot_queue_drain(task);
    saveslot_store_begin(task);
}

static void end_edit(struct task *task)
{
    saveslot_store_end(task);
    if (!failed(task))
        saveslot_rounds_notify(task->sync);
}

/* Holding the store. It has a task of its own, since the call's may have failed. */
static void note_seen(saveslot_sync *sync, const char *name)
{
    struct task task = {.sync = sync};
    struct slot slot = saveslot_slot_find(&task, name);
    saveslot_seen_note(&task, &slot);
    saveslot_task_end(&task);
}

static int64_t write_now(struct task *task, const struct copy *save,
                         const saveslot_sync_draft *draft)
{
    begin_edit(task);
    int64_t id = saveslot_edit_save(task, save, draft);
    saveslot_store_commit(task);
    /*
     * The game will ask whether to replace this save, unless it was only an autosave gone astray.
     */
    bool will_ask = draft->new_game || !task->sync->expects_empty_slots;
    if (task->fault.status == SAVESLOT_CONFLICT && !draft->resolve && will_ask)
        note_seen(task->sync, save->version.slot);
    saveslot_store_leave(task);
    if (failed(task))
        return 0;
    saveslot_rounds_notify(task->sync);
    return id;
}

saveslot_status saveslot_sync_write(saveslot_sync *sync, const char *slot,
                                    const saveslot_sync_draft *draft, int64_t *id)
{
    struct task task = saveslot_task_begin_call(sync);
    int64_t written = 0;
    saveslot_task_check_name(&task, "slot", slot);
    struct copy *save = NULL;
    if (draft && draft->queued)
        saveslot_queue_save(&task, slot, draft);
    else
        save = saveslot_edit_prepare(&task, slot, draft);
    if (save) {
        saveslot_edit_hash(&task, save);
        written = write_now(&task, save, draft);
        if (saveslot_store_may_retry(&task))
            written = write_now(&task, save, draft);
    }
    if (id)
        *id = written;
    return saveslot_task_answer(&task);
}

saveslot_status saveslot_sync_save(saveslot_sync *sync, const char *slot, const void *data,
                                   size_t size)
{
    saveslot_sync_file file = {.data = data, .size = size};
    return saveslot_sync_write(sync, slot, &(saveslot_sync_draft){.files = &file, .file_count = 1},
                               NULL);
}

saveslot_status saveslot_sync_delete(saveslot_sync *sync, const char *slot)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_task_check_name(&task, "slot", slot);
    begin_edit(&task);
    saveslot_edit_delete(&task, slot);
    end_edit(&task);
    saveslot_store_shrink(&task);
    return saveslot_task_answer(&task);
}

saveslot_status saveslot_sync_choose(saveslot_sync *sync, int64_t id)
{
    struct task task = saveslot_task_begin_call(sync);
    begin_edit(&task);
    saveslot_edit_choose(&task, id);
    end_edit(&task);
    return saveslot_task_answer(&task);
}
