#include "tests/bench/cold/history.h"

#include <stdlib.h>

static size_t save_version(struct caller player, size_t slot, const struct corpus_save *save,
                           size_t number)
{
    struct part *parts = keep(calloc(save->count + 1, sizeof *parts));
    const char *files = "";
    size_t size = 0;
    for (size_t i = 0; i < save->count; i++) {
        const struct corpus_file *file = &save->files[i];
        parts[i] = (struct part){textf("%zu", i), {(char *)file->bytes, file->size}};
        files = textf("%s%s{'path': '%s', 'part': '%zu'}", files, i ? "," : "", file->path, i);
        size += file->size;
    }
    const char *manifest =
        textf("{'on_conflict': 'overwrite', 'label': 'Save %zu', 'files': [%s]}", number, files);
    expect(post_parts(player, textf("%zu", slot), manifest, parts), 201);
    return size;
}

struct history history_play(const struct server *server, const struct corpus *corpus)
{
    const char *game = unique_name();
    expect(call(admin(server), textf("PUT /v1/admin/games/%s", game),
                .json = "{'history': {'versions': 100}}"),
           201);
    struct history history = {server, .player = new_guest_of(server, game)};
    for (size_t slot = 0; slot < corpus->count; slot++)
        for (size_t i = 0; i < corpus->sequences[slot].count; i++)
            history.saved_bytes +=
                (double)save_version(history.player, slot, &corpus->sequences[slot].saves[i], i);
    server_maintain(server);
    history.stored_bytes = (double)sql_number(
        server, textf("SELECT sum(length(frame)) FROM (SELECT owner_id, frame FROM contents UNION"
                      " ALL SELECT owner_id, frame FROM pieces) frames WHERE owner_id = '%s'",
                      history.player.id));
    return history;
}

void history_copy(struct history history, long long players)
{
    static const char *const tables[][2] = {{"vaults", "id"},           {"players", "id"},
                                            {"slots", "owner_id"},      {"versions", "owner_id"},
                                            {"file_pages", "owner_id"}, {"contents", "owner_id"},
                                            {"pieces", "owner_id"}};
    /* Their ids come first, and so the mover starts with them. */
    const char *script = textf("CREATE TEMPORARY TABLE copies AS SELECT"
                               " overlay(gen_random_uuid()::text PLACING '0000' FROM 1) AS copy"
                               " FROM generate_series(1, %lld);",
                               players);
    for (size_t i = 0; i < COUNT(tables); i++)
        script = textf("%s INSERT INTO %s SELECT changed.* FROM copies, %s original,"
                       " jsonb_populate_record(original, jsonb_build_object('%s', copy, 'saved_at',"
                       " now() - interval '30 days')) changed WHERE original.%s = '%s';",
                       script, tables[i][0], tables[i][0], tables[i][1], tables[i][1],
                       history.player.id);
    sql(history.server, textf("%s DROP TABLE copies", script));
}
