/* The public calls that open, close and watch a handle. The game's thread. */
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/calls/calls.h"
#include "client-c/src/engine/exchange/fetches.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/store/seen.h"
#include "client-c/src/engine/store/users.h"
#include "client-c/src/engine/store/view.h"
#include "client-c/src/engine/threads/link.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/workers.h"
#include "common/names.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    DEFAULT_REFRESH_INTERVAL_MS = 60000,
    FIRST_ROUND_DELAY_MS = 250, /* so that a refresh at launch is that round, not a second one */
};

static void check_options(struct task *task, const saveslot_sync_options *options)
{
    if (!options->folder || !*options->folder)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The options must name a folder for the store.");
    if (options->format < 0)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The format can't be negative.");
    if (options->seal_key && options->seal_key_size < SEAL_MIN_KEY_BYTES)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The seal key must be 16 bytes or more.");
    if ((unsigned)options->on_conflict > SAVESLOT_HIGHER_PROGRESS)
        saveslot_task_fail(task, SAVESLOT_INVALID, "on_conflict is not a saveslot_policy.");
}

static const char *keep_text(struct task *memory, const char *text)
{
    return text && *text ? saveslot_task_text(memory, text) : NULL;
}

/* It may come from the system, in any encoding, and is only ever shown. */
static char *keep_name(struct task *memory, const char *name, size_t limit)
{
    return name && *name ? saveslot_task_repair_text(memory, name, limit) : NULL;
}

/* The server signs in no device whose name holds a control character. */
static const char *blank_controls(char *name)
{
    for (unsigned char *at = (unsigned char *)name; at && *at; at++) {
        if (*at < ' ' || *at == 0x7f)
            *at = ' ';
        else if (*at == 0xc2 && at[1] < 0xa0)
            at[1] = 0xa0; /* a no-break space, which is as long */
    }
    return name;
}

static void keep_options(struct task *task, const saveslot_sync_options *options)
{
    saveslot_sync *sync = task->sync;
    struct task *memory = &sync->memory;
    *memory = saveslot_task_begin_step(task);
    saveslot_sync_options *kept = &sync->options;
    *kept = *options;
    kept->folder = keep_text(memory, options->folder);
    kept->server = keep_text(memory, options->server);
    kept->game = options->game && *options->game ? keep_text(memory, options->game) : "default";
    kept->device = blank_controls(keep_name(memory, options->device, SAVESLOT_DEVICE_MAX_BYTES));
    kept->build = keep_name(memory, options->build, SAVESLOT_BUILD_MAX_BYTES);
    kept->ca_file = keep_text(memory, options->ca_file);
    kept->upgrade_count = options->upgrades ? options->upgrade_count : 0;
    kept->upgrades = (const void *)saveslot_task_copy(
        memory, options->upgrades, kept->upgrade_count * sizeof *options->upgrades);
    kept->seal_key = kept->platform_user = NULL;
    if (kept->refresh_interval_ms == 0)
        kept->refresh_interval_ms = DEFAULT_REFRESH_INTERVAL_MS;
    task->fault = memory->fault;
    if (!failed(task))
        sync->seal = saveslot_seal_derive(options->seal_key, options->seal_key_size);
}

/* Reads what the first frame may ask for, and tells of the conflicts that are still open. */
static const char *read_at_start(struct task *task)
{
    saveslot_store_begin(task);
    saveslot_view_rebuild(task);
    saveslot_slots_announce(task);
    const char *bookmark = QUERY_VALUE(task, "SELECT upload_bookmark FROM store").text;
    saveslot_store_end(task);
    return bookmark;
}

static void start(struct task *task, const char *platform_user)
{
    saveslot_sync *sync = task->sync;
    saveslot_host_random(&sync->options.host, &sync->opening, sizeof sync->opening);
    saveslot_users_lock_folder(task, platform_user);
    const char *bookmark = read_at_start(task);
    if (saveslot_store_may_retry(task))
        bookmark = read_at_start(task);
    if (sync->options.server) {
        sync->schedule.next_list_ms = saveslot_now_ms(sync) + FIRST_ROUND_DELAY_MS;
        sync->client = saveslot_session_open_client(
            task, (saveslot_options){.upload_bookmark = bookmark,
                                     .resume_timeout_ms = -1,
                                     .on_progress = saveslot_link_may_continue,
                                     .user = sync});
    }
    saveslot_workers_start(task);
}

static void stop(saveslot_sync *sync)
{
    saveslot_monitor_enter(sync->shared);
    sync->closing = true;
    saveslot_monitor_wake_all(sync->shared);
    saveslot_monitor_leave(sync->shared);
    saveslot_thread_join(sync->writer);
    struct task task = saveslot_task_begin_call(sync);
    saveslot_queue_drain(&task);
    saveslot_task_end(&task);
    saveslot_calls_close(sync);
    saveslot_thread_join(sync->sender);
    saveslot_thread_join(sync->small_fetcher);
    saveslot_thread_join(sync->large_fetcher);
    sync->writer = sync->sender = sync->small_fetcher = sync->large_fetcher = NULL;
    saveslot_store_close(sync);
}

static void free_handle(saveslot_sync *sync)
{
    saveslot_close(sync->client);
    saveslot_close(sync->fetches.stepper.client);
    saveslot_fetches_clear(&sync->fetches);
    saveslot_queue_clear(&sync->queue);
    saveslot_events_clear(&sync->events);
    json_decref(sync->view);
    json_decref(sync->lent_setting);
    saveslot_task_end(&sync->memory);
    saveslot_monitor_free(sync->store);
    saveslot_monitor_free(sync->shared);
    sodium_memzero(&sync->seal, sizeof sync->seal);
    free(sync);
}

saveslot_status saveslot_sync_open(const saveslot_sync_options *options, saveslot_sync **handle)
{
    saveslot_sync *sync = *handle = calloc(1, sizeof *sync);
    if (!sync)
        return SAVESLOT_NO_MEMORY;
    json_object_seed(0);
    sync->store = saveslot_monitor_new();
    sync->shared = saveslot_monitor_new();
    sync->queue.due_ms = INT64_MAX;
    if (!sync->store || !sync->shared || sodium_init() < 0) {
        free_handle(sync);
        *handle = NULL;
        return SAVESLOT_NO_MEMORY;
    }

    struct task task = {.sync = sync};
    options = options ? options : &(saveslot_sync_options){0};
    check_options(&task, options);
    keep_options(&task, options);
    start(&task, options->platform_user);
    sync->is_open = !failed(&task);
    saveslot_status status = saveslot_task_answer(&task);
    if (status != SAVESLOT_OK)
        stop(sync);
    return status;
}

void saveslot_sync_close(saveslot_sync *sync)
{
    if (!sync)
        return;
    stop(sync);
    free_handle(sync);
}

saveslot_status saveslot_sync_persist(saveslot_sync *sync)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_queue_drain(&task);
    return saveslot_task_answer(&task);
}

const saveslot_problem *saveslot_sync_problem(const saveslot_sync *sync)
{
    static const saveslot_problem no_memory = {
        .status = SAVESLOT_NO_MEMORY, .code = "no_memory", .detail = "There is not enough memory."};
    return sync ? &sync->problem : &no_memory;
}

void saveslot_sync_get_state(saveslot_sync *sync, saveslot_sync_state *state)
{
    saveslot_monitor_enter(sync->shared);
    *state = sync->state;
    state->pending_saves += sync->queue.save_count;
    state->pending_updates += sync->queue.update_count;
    saveslot_monitor_leave(sync->shared);
}

int32_t saveslot_sync_step(saveslot_sync *sync, saveslot_sync_work work)
{
    if (!sync->is_open || !sync->options.no_threads)
        return INT32_MAX;
    if (work == SAVESLOT_ALL_WORK && saveslot_calls_step(sync))
        return 0;
    int64_t wait_ms = saveslot_workers_step(sync, work) - saveslot_now_ms(sync);
    if (work == SAVESLOT_ALL_WORK && saveslot_calls_are_due(sync))
        return 0;
    return wait_ms < 0 ? 0 : wait_ms > INT32_MAX ? INT32_MAX : (int32_t)wait_ms;
}

bool saveslot_sync_poll(saveslot_sync *sync, saveslot_sync_event *event)
{
    saveslot_monitor_enter(sync->shared);
    bool has_event = saveslot_events_take(sync, event) || saveslot_calls_take_event(sync, event);
    saveslot_monitor_leave(sync->shared);
    return has_event;
}
