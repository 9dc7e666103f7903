#include "tests/noisy/hoard.h"

#include "tests/noisy/sender.h"

#include <stdio.h>
#include <stdlib.h>

size_t scaled(const struct hoard *hoard, size_t limit)
{
    return limit / hoard->divisor;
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

void hoard_pin_copies(const struct hoard *hoard, const char *slot, const char *source, size_t count)
{
    for (size_t i = 1; i <= count; i++) {
        const char *copy = textf("{'from': {'slot': '%s', 'version': 'head'}, 'label': '%zu',"
                                 " 'on_conflict': 'overwrite'}",
                                 source, i);
        send_once(hoard->player,
                  (struct request){textf("POST /v1/slots/%s/versions", slot), .json = copy});
        send_once(hoard->player, (struct request){textf("PATCH /v1/slots/%s/versions/%zu", slot, i),
                                                  .json = "{'pinned': true}"});
    }
}

static void fill_saves(const struct hoard *hoard)
{
    struct caller player = hoard->player;
    expect(put_bytes(player, "file", hoard->file), 201);
    expect(call(player, "POST /v1/slots/folder/versions", .body = hoard->folder,
                .headers = {MULTIPART}),
           201);
    const char *label = text_repeat("l", 512);
    for (size_t i = 0; i < scaled(hoard, 990); i++)
        expect(put(player, textf("small%zu?label=%s", i, label), "x"), 201);
    hoard_pin_copies(hoard, "history", "small0", scaled(hoard, 1000));
}

/* Ten thousand rows: a stat of a thousand scopes, other stats, and a journal. */
static void fill_progress(const struct hoard *hoard)
{
    size_t items = scaled(hoard, 1000);
    for (size_t i = 0; i < 10; i++) {
        const char *pattern = i == 0  ? "{'name': 'kills', 'scope': 's#', 'add': 1}"
                              : i < 5 ? "{'name': 'stat#', 'add': 1}"
                                      : "{'name': 'places', 'entry': 'e#', 'state': 'new'}";
        expect(report(hoard->player, textf("{'%s': [%s]}", i < 5 ? "stats" : "journal",
                                           numbered(pattern, i * items, items))),
               200);
    }
    expect(call(hoard->player, "PATCH /v1/settings",
                .json = textf("{%s}", numbered("'key#': 0", 0, scaled(hoard, 3900)))),
           200);
}

void hoard_renew(struct hoard *hoard)
{
    hoard->player = new_guest_of(shared_server(), hoard->game);
    fill_saves(hoard);
    fill_progress(hoard);
    for (size_t i = 0; i < scaled(hoard, 90); i++)
        pair_device(hoard->player, "another");
}

struct hoard hoard_create(size_t divisor)
{
    struct hoard hoard = {.divisor = divisor};
    hoard.game = new_game(textf("{'achievements': {%s}, 'leaderboards': {'best': {'stat': "
                                "'points'}, 'most': {'stat': 'kills'}}}",
                                numbered("'a#': {'when': [{'stat': 'kills', 'at_least': #000000}]}",
                                         1, scaled(&hoard, 5000))));
    for (size_t i = 0; i < scaled(&hoard, 1000); i++) {
        expect(report(new_guest_of(shared_server(), hoard.game),
                      textf("{'stats': [{'name': 'points', 'add': %zu}]}", i)),
               200);
        expect(manage(hoard.game, "PUT", textf("/templates/t%zu", i), "x"), 201);
    }
    hoard.file = random_bytes(1, scaled(&hoard, 256 * MIB));
    hoard.folder = folder_body(scaled(&hoard, 10000));
    hoard_renew(&hoard);
    return hoard;
}
