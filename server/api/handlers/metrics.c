/* The server's metrics, in Prometheus's text format. */
#include "server/api/handlers/handlers.h"

#include <errno.h>
#include <inttypes.h>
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
                    "Free space on the private PostgreSQL's disk.");
        print_gauge(output, "saveslot_disk_reserve_bytes", storage->reserve_bytes,
                    "The free space that writes must leave.");
    }
    if (storage->max_bytes) {
        print_gauge(output, "saveslot_stored_bytes", storage->stored_bytes,
                    "What counts against --max-storage.");
        print_gauge(output, "saveslot_max_stored_bytes", storage->max_bytes, "--max-storage.");
    }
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
    if (!call(request, worker, "metrics_admit", DB_ROW(worker->caller)))
        return;
    char *text = NULL;
    size_t size;
    FILE *output = open_memstream(&text, &size);
    if (output) {
        traffic_print(worker->settings->traffic, output);
        print_storage(worker->settings->storage, output);
        print_process(output);
    }
    if (output && fclose(output) == 0)
        reply_with(request, 200, "text/plain; version=0.0.4; charset=utf-8", text);
    else
        request_fail_system(request, ENOMEM);
    free(text);
}
