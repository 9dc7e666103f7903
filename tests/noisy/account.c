#include "tests/noisy/account.h"

#include <stdio.h>
#include <stdlib.h>

size_t scaled(const struct account *account, size_t limit)
{
    return limit / account->divisor;
}

char *numbered(const char *pattern, size_t first, size_t count)
{
    char *text;
    size_t size;
    FILE *sink = open_memstream(&text, &size);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", sink);
        for (const char *c = pattern; *c; c++)
            if (*c == '#')
                fprintf(sink, "%zu", first + i);
            else
                fputc(*c, sink);
    }
    fclose(sink);
    return keep(text);
}

static struct bytes folder_body(size_t count)
{
    struct part *parts = keep(calloc(count + 1, sizeof *parts));
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct part){textf("p%zu", i), random_text(i, 200)};
    return multipart(textf("{'on_conflict': 'overwrite', 'meta': {'text': '%s'}, 'files': [%s]}",
                           text_repeat("m", 16000),
                           numbered("{'path': '" FOLDER_PATH "', 'part': 'p#'}", 0, count)),
                     parts);
}

/* Through the API, each copy would take two requests whose replies list every file. */
void account_pin_copies(const struct account *account, const char *slot, const char *source,
                        size_t count)
{
    expect(
        post(account->player, slot, textf("{'from': {'slot': '%s', 'version': 'head'}}", source)),
        201);
    sql_about(
        account->player,
        textf(WITH_FUNCTIONS
              "DO $$ DECLARE v versions := version_lookup($player, '%s', NULL); more integer := "
              "%zu - 1; BEGIN"
              " FOR i IN 1 .. more LOOP"
              "  v.version := v.version + 1; v.rev := new_rev(v.version); v.pinned := true;"
              "  INSERT INTO versions VALUES (v.*);"
              " END LOOP;"
              " PERFORM pages_count($player, v.pages, more);"
              " UPDATE contents SET refs = refs + more WHERE owner_id = $player AND sha256 = ANY "
              "(v.hashes);"
              " UPDATE slots SET head = v.version, last_version = v.version WHERE owner_id = "
              "$player AND name = v.slot;"
              " UPDATE vaults SET used_bytes = used_bytes + more * v.row_bytes WHERE id = $player;"
              " END $$",
              slot, count));
}

static void fill_saves(const struct account *account)
{
    struct caller player = account->player;
    expect(put_bytes(player, "file", account->file), 201);
    expect(call(player, "POST /v1/slots/folder/versions", .body = account->folder,
                .headers = {MULTIPART}),
           201);
    expect(call(player, "PATCH /v1/slots/folder/versions/1", .json = "{'pinned': true}"), 200);
    const char *label = text_repeat("l", 512);
    for (size_t i = 0; i < scaled(account, 990); i++)
        expect(put(player, textf("small%zu?label=%s", i, label), "x"), 201);
    account_pin_copies(account, "history", "small0", scaled(account, 1000));
}

/* Ten thousand rows: a stat of a thousand scopes, other stats, and a journal. */
static void fill_progress(const struct account *account)
{
    size_t items = scaled(account, 1000);
    for (size_t i = 0; i < 10; i++) {
        const char *pattern = i == 0  ? "{'name': 'kills', 'scope': 's#', 'add': 1}"
                              : i < 5 ? "{'name': 'stat#', 'add': 1}"
                                      : "{'name': 'places', 'entry': 'e#', 'state': 'new'}";
        expect(report(account->player, textf("{'%s': [%s]}", i < 5 ? "stats" : "journal",
                                             numbered(pattern, i * items, items))),
               200);
    }
    expect(call(account->player, "PATCH /v1/settings",
                .json = textf("{%s}", numbered("'key#': 0", 0, scaled(account, 3900)))),
           200);
}

struct account account_create(size_t divisor)
{
    struct account account = {.divisor = divisor};
    account.game =
        new_game(textf("{'achievements': {%s}, 'leaderboards': {'best': {'stat': "
                       "'points'}, 'most': {'stat': 'kills'}}}",
                       numbered("'a#': {'when': [{'stat': 'kills', 'at_least': #000000}]}", 1,
                                scaled(&account, 5000))));
    for (size_t i = 0; i < scaled(&account, 1000); i++) {
        expect(report(new_guest_of(shared_server(), account.game),
                      textf("{'stats': [{'name': 'points', 'add': %zu}]}", i)),
               200);
        expect(manage(account.game, "PUT", textf("/templates/t%zu", i), "x"), 201);
    }
    account.file = random_bytes(1, scaled(&account, 256 * MIB));
    account.folder = folder_body(scaled(&account, 10000));
    account.player = new_guest_of(shared_server(), account.game);
    fill_saves(&account);
    fill_progress(&account);
    for (size_t i = 0; i < scaled(&account, 90); i++)
        pair_device(account.player, "another");
    return account;
}
