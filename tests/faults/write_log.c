#include "tests/faults/write_log.h"

#include "server/base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RETRY_MS = 25,
    PATIENCE_MS = 120000,
    POOL_BYTES = 4 << 20,
};

const char *const write_paths[MAX_WRITE_FILES] = {"save", "world/map", "cover"};

/* Saves are views into one pool, so that a long run's memory stays small. */
static struct bytes pool;

static void fill_pool(void)
{
    pool = random_bytes(1, POOL_BYTES);
}

static struct bytes draw_content(struct write_log *write_log, size_t least_size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_pool);
    size_t size = least_size + random_below(&write_log->seed, least_size / 4);
    return bytes_slice(pool, random_below(&write_log->seed, POOL_BYTES - size), size);
}

/* One time in four the whole body goes, and only the wait for the answer is cut. */
static void send_cut(struct write_log *write_log, const struct request *request)
{
    const char *head = request_head(write_log->caller, request->line, request->body.size);
    for (size_t i = 0; i < COUNT(request->headers) && request->headers[i]; i++)
        head = textf("%s%s\r\n", head, request->headers[i]);
    size_t size = random_below(&write_log->seed, 4)
                      ? random_below(&write_log->seed, request->body.size)
                      : request->body.size;
    int connection = wire_connect(write_log->cut_port);
    wire_send(connection, bytes_of(textf("%s\r\n", head)));
    wire_send(connection, bytes_slice(request->body, 0, size));
    close(connection);
    write_log->cut_port = 0;
}

struct reply write_log_retry(struct write_log *write_log, struct request request)
{
    if (write_log->cut_port && request.body.size)
        send_cut(write_log, &request);
    request.may_fail = true;
    int64_t end_ms = clock_ms() + PATIENCE_MS;
    for (int attempt = 0;; attempt++) {
        struct reply reply = http_call(write_log->caller, &request);
        if (reply.status != 0 && reply.status != 502 && reply.status != 503)
            return reply;
        require(clock_ms() < end_ms, "%s: still %d %s", request.line, reply.status,
                reply.body.data);
        write_log->retried += attempt == 0;
        sleep_ms(RETRY_MS);
    }
}

/* After a part that was stored unacknowledged, in whole or not, it asks where to go on. */
static void upload(struct write_log *write_log, struct bytes content)
{
    const char *length = textf("Upload-Length: %zu", content.size);
    const char *path = header(
        expect(retry(write_log, "POST /v1/uploads", .headers = {TUS, length}), 201), "location");
    size_t half = content.size / 2;
    for (size_t offset = 0; offset < content.size;) {
        struct reply reply = retry(
            write_log, textf("PATCH %s", path),
            .body = bytes_slice(content, offset, (offset < half ? half : content.size) - offset),
            .headers = {TUS, textf("Upload-Offset: %zu", offset),
                        "Content-Type: application/offset+octet-stream"});
        if (reply.status != 204) {
            expect_problem(reply, 409, "offset_mismatch");
            reply = expect(retry(write_log, textf("HEAD %s", path), .headers = {TUS}), 200);
        }
        offset = strtoul(header(reply, "upload-offset"), NULL, 10);
    }
}

/* None names a base, so only its key keeps a repeat from becoming a version. */
static struct request request_for(const struct write *write, int number)
{
    const char *put_line = textf("PUT /v1/slots/run?on_conflict=overwrite&label=w%d", number);
    const char *post_line = "POST /v1/slots/run/versions";
    const char *add = textf("{'stats': [{'name': 'n%d', 'scope': 'w%d', 'add': 1}]}",
                            number / SCOPES_PER_STAT, number);
    const char *opening = textf("{'on_conflict': 'overwrite', 'label': 'w%d'%s", number,
                                write->adds ? textf(", 'updates': %s", add) : "");
    const char *key = textf("Idempotency-Key: w%d", number);
    const struct bytes *files = write->files;
    switch (write->kind) {
    case MULTIPART_SAVE: {
        const char *manifest =
            textf("%s, 'files': [{'path': '%s', 'part': 'a'}, {'path': '%s', 'part': 'b'},"
                  " {'path': '%s', 'part': 'c'}]}",
                  opening, write_paths[0], write_paths[1], write_paths[2]);
        return (struct request){
            post_line,
            multipart(manifest, PARTS({"a", files[0]}, {"b", files[1]}, {"c", files[2]})),
            .headers = {key, MULTIPART}};
    }
    case TUS_SAVE:
        return (struct request){post_line, .headers = {key},
                                .json = textf("%s, 'files': [{'path': 'save', 'sha256': '%s'}]}",
                                              opening, sha256_hex(files[0]))};
    case DELTA_SAVE:
        return (struct request){put_line, delta_between(write->source->files[0], files[0]),
                                .headers = {key, "Content-Encoding: dcz"}};
    case RESTORE:
        return (struct request){
            post_line, .headers = {key},
            .json = textf("%s, 'from': {'version': '%s'}}", opening, write->source->rev)};
    case DELETE:
        return (struct request){"DELETE /v1/slots/run?base=head", .headers = {key}};
    case STAT_ADD:
        return (struct request){"POST /v1/progress", .json = add, .headers = {key}};
    default:
        return (struct request){put_line, files[0], .headers = {key}};
    }
}

const char *write_log_repeat(struct write_log *write_log, const struct write *write)
{
    if (write->kind == TUS_SAVE)
        upload(write_log, write->files[0]);
    struct reply reply =
        write_log_retry(write_log, request_for(write, (int)(write - write_log->writes)));
    require(reply.status / 100 == 2, "%s: %d %s", reply.line, reply.status, reply.body.data);
    return header(reply, "save-rev");
}

/* The latest write with files, among the first `count`. */
static const struct write *latest_save(const struct write_log *write_log, int count)
{
    const struct write *write = &write_log->writes[count - 1];
    while (!write->files[0].data)
        write--;
    return write;
}

static struct write plan(struct write_log *write_log, enum write_kind kind)
{
    static const size_t sizes[][MAX_WRITE_FILES] = {
        [SMALL_SAVE] = {2 * KIB}, [LARGE_SAVE] = {MIB + 1}, [MULTIPART_SAVE] = {KIB, 16 * KIB, 100},
        [TUS_SAVE] = {32 * KIB},  [STAT_ADD] = {0},
    };
    struct write write = {kind,
                          .adds = kind == MULTIPART_SAVE || kind == TUS_SAVE || kind == STAT_ADD};
    for (size_t i = 0; i < MAX_WRITE_FILES && sizes[kind][i]; i++)
        write.files[i] = draw_content(write_log, sizes[kind][i]);
    if (kind == DELTA_SAVE) {
        write.source = latest_save(write_log, write_log->count);
        write.files[0] = random_edit(write_log->seed++, write.source->files[0], 5);
    } else if (kind == RESTORE) {
        write.source = latest_save(
            write_log, 1 + (int)random_below(&write_log->seed, (uint64_t)write_log->count));
        memcpy(write.files, write.source->files, sizeof write.files);
    }
    return write;
}

static const struct write *append(struct write_log *write_log, enum write_kind kind)
{
    require(write_log->count < MAX_WRITES, "the log is full");
    struct write *write = &write_log->writes[write_log->count];
    *write = plan(write_log, kind);
    write->rev = write_log_repeat(write_log, write);
    write->acknowledged_ms = clock_ms();
    write_log->count++;
    return write;
}

const struct write *write_log_write(struct write_log *write_log, enum write_kind kind)
{
    const struct write *head = &write_log->writes[write_log->count - 1];
    while (!head->rev)
        head--;
    if (kind == DELETE && head->kind == DELETE)
        append(write_log, RESTORE);
    return append(write_log, kind);
}

const char *write_log_game(const struct server *server)
{
    const char *game = unique_name();
    expect(call(admin(server), textf("PUT /v1/admin/games/%s", game),
                .json = textf("{'history': {'versions': %d}}", MAX_WRITES)),
           201);
    return game;
}

struct write_log *write_log_new(struct caller player, uint64_t seed)
{
    struct write_log *write_log = keep(calloc(1, sizeof *write_log));
    write_log->caller = player;
    write_log->seed = seed;
    append(write_log, SMALL_SAVE);
    return write_log;
}
