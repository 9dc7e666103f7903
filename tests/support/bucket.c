#include "tests/support/bucket.h"

#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

int stand_in_start(int upstream_port)
{
    struct process process = process_start(
        &(struct command){.argv = {"node", "tests/support/bucket.js", textf("%d", upstream_port)}});
    eventually(!process_is_running(process) || strchr(file_read(process.out_path).data, '\n'));
    require(process_is_running(process), "%s", file_read(process.err_path).data);
    return (int)strtol(file_read(process.out_path).data + strlen("listening on "), NULL, 10);
}

struct bytes stand_in_order(int port, const char *order)
{
    struct bytes reply =
        wire_exchange(port, bytes_of(textf("GET /test/%s HTTP/1.0\r\n\r\n", order)));
    const char *blank = strstr(reply.data, "\r\n\r\n");
    require(blank, "the bucket's stand-in has ended");
    return bytes_copy(blank + 4, reply.size - (size_t)(blank + 4 - reply.data));
}

long long stand_in_count(int port, const char *what)
{
    json_t *counts = json_loads(stand_in_order(port, "counts").data, 0, NULL);
    require(json_object_get(counts, what), "the stand-in doesn't count %s", what);
    long long count = json_integer_value(json_object_get(counts, what));
    json_decref(counts);
    return count;
}
