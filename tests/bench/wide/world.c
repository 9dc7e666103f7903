#include "tests/bench/wide/world.h"

#include <ctype.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/mman.h>

/* `format` with each number below `count` in place of #, joined by commas. */
static const char *series(const char *format, size_t count)
{
    struct bytes text;
    FILE *stream = open_memstream(&text.data, &text.size);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%s", i ? "," : "", text_replace(format, "#", textf("%zu", i)));
    fclose(stream);
    return keep(text.data);
}

const char *stat_updates(const struct world *world)
{
    return textf("{\"stats\": [%s]}", series("{\"name\": \"s#\", \"add\": 1}", world->count));
}

char *file_path(size_t index)
{
    return textf("region%02zu/%05zu", index / 500, index);
}

const char *pairing_code(const struct world *world)
{
    return field(expect(call(world->player, "POST /v1/pairing-codes"), 201), "pairing_code");
}

void await_rollback(const struct world *world, const char *id, const char *state)
{
    const char *line = textf("GET /v1/admin/games/%s/rollbacks/%s", world->game, id);
    while (strcmp(field(expect(call(world->admin, line), 200), "state"), state) == 0)
        sleep_ms(50);
}

static void put(struct caller caller, const char *path, struct bytes content)
{
    struct reply reply = call(caller, textf("PUT %s&on_conflict=overwrite", path), .body = content);
    require(reply.status / 100 == 2, "%s", reply.body.data);
}

static void populate(const struct world *world)
{
    for (size_t i = 0; i < world->count; i++) {
        struct bytes save = random_text(~i, KIB);
        put(world->player, textf("/v1/slots/%zu?build=good", i), save);
        put(world->player, textf("/v1/slots/%zu?build=bad", i), random_edit(i, save, 3));
        put(world->player, "/v1/slots/long?build=good", save);
        put(world->admin, textf("/v1/admin/games/%s/templates/%zu?build=good", world->game, i),
            save);
        expect(call(new_guest_of(shared_server(), world->game), "POST /v1/progress",
                    .json = textf("{'stats': [{'name': 's0', 'add': %zu}]}", i)),
               200);
    }
    expect(call(world->player, "POST /v1/progress", .text = stat_updates(world)), 200);
    expect(
        call(world->player, "POST /v1/progress",
             .json = textf("{'journal': [%s]}",
                           series("{'name': 'log', 'entry': 'e#', 'state': 'new'}", world->count))),
        200);
    expect(call(world->player, "PATCH /v1/settings",
                .json = textf("{%s}", series("'k#': #", world->count))),
           200);
}

/* Shared memory, which costs nothing when a command is started. */
static struct bytes noise(size_t size)
{
    static char *all;
    if (!all) {
        all = mmap(NULL, 256 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        require(all != MAP_FAILED, "out of memory");
        randombytes_buf_deterministic(all, 256 * MIB, (unsigned char[randombytes_SEEDBYTES]){1});
    }
    return (struct bytes){all, size};
}

struct world world_new(enum pass pass, const struct link *link)
{
    bool large = pass == PASS_LARGE;
    struct world world = {.url = textf("http://127.0.0.1:%d", link->port),
                          .admin = admin(shared_server()),
                          .count = large ? 1000 : 3,
                          .file_count = large ? 10000 : 3,
                          .big = noise(large ? 256 * MIB : KIB)};
    world.files = (void *)bytes_new(world.file_count * sizeof *world.files).data;
    for (size_t i = 0; i < world.file_count; i++)
        world.files[i] = random_text(i, KIB);
    world.document = text_replace(
        textf("{'limits': {'slots': 2000}, 'history': {'versions': 1000}, 'stats': {%s},"
              " 'achievements': {'found': {'name': 'Found'}, %s}, 'leaderboards': {'board': "
              "{'stat': 's0'}}}",
              series("'s#': {'min': 0}", world.count),
              series("'a#': {'name': 'A#', 'when': [{'stat': 's#', 'at_least': 2}]}", world.count)),
        "'", "\"");
    world.game = new_game(world.document);
    world.player = new_guest_of(shared_server(), world.game);
    populate(&world);
    return world;
}

void finish_call(saveslot_status status, const char *function, const char *input)
{
    timing_stop(function, input);
    require(status == SAVESLOT_OK, "%s: %s", function, saveslot_status_name(status));
}

void require_calls(const char *header)
{
    const char *text = file_read(textf("client-c/include/%s", header)).data;
    while ((text = strstr(text, "\nSAVESLOT_API "))) {
        const char *name = text = strchr(text, '(');
        while (name[-1] == '_' || isalnum((unsigned char)name[-1]))
            name--;
        table_require(textf("%.*s", (int)(text - name), name));
    }
}
