/* The server's metrics, in Prometheus's text format. */
#include "server/api/handlers/handlers.h"
#include "server/jobs/mover.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void print_gauge(FILE *output, const char *name, uint64_t value, const char *help)
{
    metric_describe(output, name, "gauge", help);
    fprintf(output, "%s %" PRIu64 "\n", name, value);
}

static void print_storage(const struct storage *storage, FILE *output)
{
    print_gauge(output, "saveslot_storage_full", !storage_has_room(storage, 0),
                "1 while every write is refused for want of room.");
    if (storage->folder) {
        print_gauge(output, "saveslot_disk_free_bytes", storage_free_bytes(storage),
                    "Free space on the database's disk.");
        print_gauge(output, "saveslot_disk_reserve_bytes", storage->reserve_bytes,
                    "The free space that writes must leave.");
    }
    if (storage->max_bytes) {
        print_gauge(output, "saveslot_stored_bytes", storage->stored_bytes,
                    "What counts against --max-storage.");
        print_gauge(output, "saveslot_max_stored_bytes", storage->max_bytes, "--max-storage.");
    }
}

/* With nothing to measure from, an age is infinite, so that a rule about old ones fires. */
static void print_age(FILE *output, const char *name, const struct db *db, const char *column,
                      const char *help)
{
    if (db_get_bytes(db, column, &(size_t){0})) {
        print_gauge(output, name, (uint64_t)db_get_number(db, column), help);
        return;
    }
    metric_describe(output, name, "gauge", help);
    fprintf(output, "%s +Inf\n", name);
}

static void print_state(FILE *output, const char *name, const char *const states[],
                        const char *current, const char *help)
{
    metric_describe(output, name, "gauge", help);
    for (; *states; states++)
        fprintf(output, "%s{state=\"%s\"} %d\n", name, *states, strcmp(current, *states) == 0);
}

/* From the row of backup_status(). */
static void print_backups(const struct db *db, FILE *output)
{
    print_age(output, "saveslot_backup_age_seconds", db, "backup_age_seconds",
              "Since the last backup.");
    print_age(output, "saveslot_shipped_log_age_seconds", db, "log_age_seconds",
              "Since the database's log was last shipped.");
    print_state(output, "saveslot_log_shipping",
                (const char *[]){"off", "working", "failing", NULL},
                db_get_text(db, "log_shipping"),
                "1 for its state. While it is off, nothing leaves the machine by itself.");
}

static void print_cold_storage(uint64_t bytes, bool is_needed, FILE *output)
{
    static const char *const states[] = {
        [COLD_WORKING] = "working", [COLD_FAILING] = "failing", [COLD_NOT_LIVE] = "not_live",
        [COLD_PAUSED] = "paused",   [COLD_STATE_COUNT] = "off", NULL};
    enum cold_state state = bucket_is_configured() ? mover_state()
                            : is_needed            ? COLD_FAILING
                                                   : COLD_STATE_COUNT;
    print_state(output, "saveslot_cold_storage", states, states[state], "1 for its state.");
    print_gauge(output, "saveslot_cold_bytes", bytes, "The size of the objects in --cold-to.");
}

static uint64_t resident_bytes(void)
{
    char pages[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    bool is_read = file && fscanf(file, "%*s %100s", pages) == 1;
    if (file)
        fclose(file);
    return is_read ? (uint64_t)strtoull(pages, NULL, 10) * (uint64_t)getpagesize() : 0;
}

static void print_process(FILE *output)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    metric_describe(output, "process_cpu_seconds_total", "counter", "Processor time used.");
    fprintf(output, "process_cpu_seconds_total %.3f\n",
            (double)used.tv_sec + (double)used.tv_nsec / 1e9);
    print_gauge(output, "process_resident_memory_bytes", resident_bytes(), "Memory in use.");
    metric_describe(output, "saveslot_build_info", "gauge", "Always 1.");
    fputs("saveslot_build_info{version=\"" SAVESLOT_VERSION "\"} 1\n", output);
}

void metrics_get(struct request *request, struct worker *worker)
{
    if (!call(request, worker, "metrics_authorize", DB_ROW(worker->caller)) ||
        !call(request, worker, "cold_status", db_record(NULL, 0)))
        return;
    uint64_t cold_bytes = (uint64_t)db_get_number(worker->db, "bytes");
    bool needs_bucket = db_get_number(worker->db, "is_needed");
    if (!call(request, worker, "backup_status", db_record(NULL, 0)))
        return;
    char *text = NULL;
    size_t size;
    FILE *output = open_memstream(&text, &size);
    if (output) {
        traffic_print(worker->settings->traffic, output);
        print_storage(worker->settings->storage, output);
        print_backups(worker->db, output);
        print_cold_storage(cold_bytes, needs_bucket, output);
        print_process(output);
    }
    if (output && fclose(output) == 0)
        reply_with(request, 200, "text/plain; version=0.0.4; charset=utf-8", text);
    else
        request_fail_system(request, ENOMEM);
    free(text);
}
