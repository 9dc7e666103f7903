/* The largest things that are allowed work, in bounded memory, and one more is refused. */
#include "tests/api/steps.h"

#include <stdatomic.h>
#include <stdio.h>

/* ASan holds freed memory back to catch its reuse, which would count as growth. */
static struct server *measurable_node(void)
{
    return server_start(.env = {"ASAN_OPTIONS=exitcode=99:quarantine_size_mb=4"});
}

struct watch {
    const struct server *server;
    struct caller player;
    void (*work)(struct caller player);
    atomic_bool done;
    size_t peak_bytes;
};

static void work_or_watch(size_t index, void *context)
{
    struct watch *watch = context;
    if (index == 0) {
        watch->work(watch->player);
        watch->done = true;
    }
    for (; index == 1 && !watch->done; sleep_ms(2)) {
        size_t now = heap_bytes(watch->server);
        watch->peak_bytes = now > watch->peak_bytes ? now : watch->peak_bytes;
    }
}

static size_t heap_growth(void (*work)(struct caller player))
{
    const struct server *node = measurable_node();
    size_t before = heap_bytes(node);
    struct watch watch = {node, via(node, new_guest()), work, false, before};
    race(2, work_or_watch, &watch);
    return watch.peak_bytes - before;
}

static void save_and_load_256_mib(struct caller player)
{
    struct bytes save = random_bytes(1, 256 * MIB);
    expect(put_bytes(player, "a", save), 201);
    expect_body(load(player, "a"), 200, save);
    expect(call(player, "DELETE /v1/me"), 204);
}

TEST(a_256_mib_save_comes_back_and_adds_under_64_mib_of_heap)
{
    ck_assert_uint_lt(heap_growth(save_and_load_256_mib), 64 * MIB);
}

/* One frame of 64 GiB of zeros that doesn't declare its size: run-length blocks of 128 KiB. */
static struct bytes bomb(void)
{
    struct bytes frame = bytes_new(6 + 4 * 512 * KIB);
    char *end = mempcpy(frame.data, "\x28\xb5\x2f\xfd\x00\x38", 6);
    while (end < frame.data + frame.size)
        end = mempcpy(end, "\x02\x00\x10\x00", 4);
    end[-4] |= 1;
    return frame;
}

static void send_bombs(struct caller player)
{
    struct bytes base = bytes_of("base");
    expect(put_bytes(player, "base", base), 201);
    struct bytes delta_header = bytes_slice(delta_between(base, base), 0, 40);
    const char *zstd = "Content-Encoding: zstd";
    expect_problem(call(player, "PUT /v1/slots/a", .body = bomb(), .headers = {zstd}), 413,
                   "too_large");
    expect_problem(call(player, "PATCH /v1/me", .body = bomb(), .headers = {zstd}), 413,
                   "too_large");
    expect_problem(call(player, "PUT /v1/slots/a", .headers = {"Content-Encoding: dcz"},
                        .body = bytes_join(delta_header, zstd_pack(bytes_new(17 * MIB)))),
                   413, "too_large");
    expect_problem(post_parts(player, "a",
                              "{'files': [{'path': 'a', 'part': 'p', 'encoding': 'zstd'}]}",
                              PARTS({"p", bomb()})),
                   413, "too_large");
    const char *upload = upload_begin(player, bomb().size, "encoding enN0ZA==");
    expect_problem(upload_send(player, upload, 0, bomb()), 413, "too_large");
    ck_assert_str_eq(slot_names(player), "base");
}

TEST(a_body_that_expands_past_the_limit_is_refused_in_bounded_memory)
{
    ck_assert_uint_lt(heap_growth(send_bombs), 64 * MIB);
}

static const size_t file_limits[] = {1000, 2 * MIB};

TEST_EACH(a_file_of_exactly_the_limit_is_stored_and_one_byte_more_is_not, file_limits)
{
    struct caller player = guest_under(textf("{'limits': {'file_bytes': %zu}}", file_limits[row]));
    struct bytes exact = random_bytes(1, file_limits[row]);
    struct bytes over = random_bytes(2, file_limits[row] + 1);
    expect(call(player, "PUT /v1/slots/a", .body = zstd_pack(exact),
                .headers = {"Content-Encoding: zstd"}),
           201);
    expect(put_bytes(player, "b", exact), 201);

    expect_problem(put_bytes(player, "a?base=1", over), 413, "too_large");
    expect_problem(call(player, "PUT /v1/slots/a?base=1", .body = over,
                        .headers = {"Transfer-Encoding: chunked"}),
                   413, "too_large");
    expect_problem(post_parts(player, "a", "{'base': 1, 'files': [{'path': 'a', 'part': 'p'}]}",
                              PARTS({"p", over})),
                   413, "too_large");
    expect_body(load(player, "a"), 200, exact);
}

TEST(live_slots_are_limited_and_a_delete_frees_one)
{
    struct caller player = guest_under("{'limits': {'slots': 2}}");
    expect(put(player, "a", ""), 201);
    expect(put(player, "b", ""), 201);
    expect_problem(put(player, "c", ""), 413, "too_many_slots");
    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
    expect(put(player, "c", ""), 201);
    expect_problem(post(player, "a", "{'from': {'version': 'head'}}"), 413, "too_many_slots");
    advance(player, "b", "", "still saves");
}

static struct reply post_many(struct caller player, const char *slot, size_t count)
{
    struct part *parts = (struct part *)(void *)bytes_new((count + 1) * sizeof *parts).data;
    struct bytes manifest;
    FILE *sink = open_memstream(&manifest.data, &manifest.size);
    for (size_t i = 0; i < count; i++) {
        parts[i] = (struct part){textf("f%zu", i), bytes_of(textf("chunk %zu", i))};
        fprintf(sink, "%s{'path': 'region/r.%zu.mca', 'part': 'f%zu'}", i ? "," : "", i, i);
    }
    fclose(sink);
    return post_parts(player, slot, textf("{'files': [%s]}", (char *)keep(manifest.data)), parts);
}

TEST(a_version_holds_10000_files_and_no_more)
{
    struct caller player = new_guest();
    expect_problem(post_many(player, "a", 10001), 413, "too_large");
    struct reply saved = expect(post_many(player, "a", 10000), 201);
    ck_assert_uint_eq(json_array_size(json_at(saved.json, "files")), 10000);
    expect_text(load_file(player, "a", "head", "region/r.9999.mca"), "chunk 9999");

    expect(post(player, "a", "{'base': 1, 'from': {'version': 1}, 'label': 'two'}"), 201);
    expect(post(player, "a", "{'base': 2, 'from': {'version': 1}, 'label': 'three'}"), 201);
    struct reply page = list_versions(player, "a");
    ck_assert_str_eq(fields(page, "versions", "version"), "3,2");
    ck_assert(json_is_string(json_at(page.json, "next_cursor")));
    expect(call(player, "DELETE /v1/me"), 204);

    expect_problem(post_many(guest_under("{'limits': {'files': 2}}"), "a", 3), 413, "too_large");
}
