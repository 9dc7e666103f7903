#include "tests/api/steps.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct caller guest_under(const char *document)
{
    return new_guest_of(shared_server(), new_game(document));
}

struct caller pair_device(struct caller player, const char *device)
{
    const char *code = field(call(player, "POST /v1/pairing-codes"), "pairing_code");
    struct caller other = {.url = player.url, .device_key = unique_name()};
    const char *body =
        textf("{'game': '%s', 'pairing_code': '%s', 'device_key': '%s', 'device': '%s'}",
              player.game, code, other.device_key, device);
    return signed_in(other, call(other, "POST /v1/sessions", .json = body));
}

struct caller as_operator(struct caller player)
{
    player.token = ADMIN_TOKEN;
    player.header = textf("Save-Player: %s", player.id);
    return player;
}

struct reply sign_in(const struct server *server, const char *json)
{
    return call(anonymous(server), "POST /v1/sessions", .json = json);
}

struct reply sign_up(const struct server *server, const char *username, const char *more)
{
    return call(anonymous(server), "POST /v1/players",
                .json = textf("{'username': '%s', 'password': '" PASSWORD "'%s}", username, more));
}

struct reply sign_in_as(const struct server *server, const char *username, const char *password,
                        const char *more)
{
    return sign_in(server,
                   textf("{'username': '%s', 'password': '%s'%s}", username, password, more));
}

struct reply put_bytes(struct caller player, const char *target, struct bytes content)
{
    return call(player, textf("PUT /v1/slots/%s", target), .body = content);
}

struct reply put(struct caller player, const char *target, const char *text)
{
    return put_bytes(player, target, bytes_of(text));
}

struct reply advance(struct caller player, const char *slot, const char *query, const char *text)
{
    struct reply head = describe(player, slot, "head");
    if (head.status == 404)
        return expect(put(player, textf("%s?on_conflict=reject%s", slot, query), text), 201);
    return expect(put(player, textf("%s?base=%s%s", slot, rev(head), query), text), 200);
}

struct reply post(struct caller player, const char *slot, const char *manifest)
{
    return call(player, textf("POST /v1/slots/%s/versions", slot), .json = manifest);
}

struct reply post_held(struct caller player, const char *slot, struct bytes content)
{
    return post(player, slot,
                textf("{'files': [{'path': 'save', 'sha256': '%s'}]}", sha256_hex(content)));
}

struct reply load(struct caller player, const char *slot)
{
    return call(player, textf("GET /v1/slots/%s", slot));
}

struct reply load_file(struct caller player, const char *slot, const char *version,
                       const char *path)
{
    return call(player, textf("GET /v1/slots/%s/versions/%s/files/%s", slot, version, path));
}

struct reply describe(struct caller player, const char *slot, const char *version)
{
    return call(player, textf("GET /v1/slots/%s/versions/%s", slot, version));
}

struct reply list_versions(struct caller player, const char *slot)
{
    return call(player, textf("GET /v1/slots/%s/versions?limit=1000", slot));
}

const char *history(struct caller player, const char *slot)
{
    return fields(list_versions(player, slot), "versions", "version");
}

const char *slot_names(struct caller player)
{
    return fields(call(player, "GET /v1/slots"), "slots", "slot");
}

const char *rev(struct reply version)
{
    return field(version, "rev");
}

long long stored_bytes(struct caller player)
{
    return field_number(call(player, "GET /v1/me"), "usage.stored_bytes");
}

char *sql_about(struct caller player, const char *statements)
{
    return sql(shared_server(), text_replace(statements, "$player", textf("'%s'", player.id)));
}

void audit_storage(const struct server *server)
{
    expect_exit(run(built("saveslotd"), "check", "--database", server->database), 0);
}

static void write_part(FILE *sink, struct part part)
{
    fprintf(sink, "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n",
            part.name);
    fwrite(part.content.data, 1, part.content.size, sink);
    fputs("\r\n", sink);
}

struct bytes multipart(const char *manifest, const struct part *parts)
{
    struct bytes body;
    FILE *sink = open_memstream(&body.data, &body.size);
    write_part(sink, (struct part){"manifest", bytes_of(text_replace(manifest, "'", "\""))});
    for (; parts && parts->name; parts++)
        write_part(sink, *parts);
    fputs("--" BOUNDARY "--\r\n", sink);
    fclose(sink);
    keep(body.data);
    return body;
}

struct reply post_parts(struct caller player, const char *slot, const char *manifest,
                        const struct part *parts)
{
    return call(player, textf("POST /v1/slots/%s/versions", slot),
                .body = multipart(manifest, parts), .headers = {MULTIPART});
}

struct reply post_folder(struct caller player, const char *slot, size_t count,
                         struct bytes (*content_of)(size_t number))
{
    struct part *parts = keep(calloc(count + 1, sizeof *parts));
    const char *entries = "";
    for (size_t i = 0; i < count; i++) {
        parts[i] = (struct part){textf("f%zu", i), content_of(i)};
        entries = textf("%s%s{'path': 'f%zu', 'part': 'f%zu'}", entries, i ? "," : "", i, i);
    }
    return post_parts(player, slot, textf("{'files': [%s]}", entries), parts);
}

struct reply publish(const char *game, const char *name, const char *manifest,
                     const struct part *parts)
{
    return call(admin(shared_server()),
                textf("POST /v1/admin/games/%s/templates/%s/versions", game, name),
                .body = multipart(manifest, parts), .headers = {MULTIPART});
}

char *request_head(struct caller player, const char *line, size_t content_length)
{
    return textf("%s HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n",
                 line, player.token, content_length);
}

size_t heap_bytes(const struct server *server)
{
    const char *status = file_read(textf("/proc/%d/status", server->process.pid)).data;
    const char *line = strstr(status, "RssAnon:");
    require(line, "the server has ended");
    return strtoul(line + strlen("RssAnon:"), NULL, 10) * KIB;
}

struct caller new_adventurer(void)
{
    return guest_under(file_read("docs/dungeon.json").data);
}

struct reply report(struct caller player, const char *updates)
{
    return call(player, "POST /v1/progress", .json = updates);
}

struct reply slay(struct caller player, const char *scope, int kills)
{
    return expect(report(player, textf("{'stats': [{'name': 'kills', 'scope': '%s', 'add': %d}]}",
                                       scope, kills)),
                  200);
}

struct reply achievement(struct caller player, const char *id)
{
    struct reply list = expect(call(player, "GET /v1/achievements"), 200);
    size_t index = 0;
    while (strcmp(field(list, textf("achievements.%zu.id", index)), id) != 0)
        index++;
    list.json = json_at(list.json, textf("achievements.%zu", index));
    return list;
}

struct reply manage(const char *game, const char *method, const char *path, const char *json)
{
    return call(admin(shared_server()), textf("%s /v1/admin/games/%s%s", method, game, path),
                .json = json);
}

const char *upload_begin(struct caller player, size_t length, const char *metadata)
{
    struct reply reply =
        call(player, "POST /v1/uploads",
             .headers = {TUS, textf("Upload-Length: %zu", length),
                         metadata ? textf("Upload-Metadata: %s", metadata) : NULL});
    return header(expect(reply, 201), "location");
}

struct reply upload_send(struct caller player, const char *upload, size_t offset, struct bytes data)
{
    return call(player, textf("PATCH %s", upload), .body = data,
                .headers = {TUS, textf("Upload-Offset: %zu", offset),
                            "Content-Type: application/offset+octet-stream"});
}

struct racer {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*task)(size_t index, void *context);
    size_t index;
    void *context;
};

static void *run_racer(void *argument)
{
    struct racer *racer = argument;
    pthread_barrier_wait(racer->start);
    racer->task(racer->index, racer->context);
    return NULL;
}

void race(size_t count, void (*task)(size_t index, void *context), void *context)
{
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);
    struct racer *racers = keep(calloc(count, sizeof *racers));
    for (size_t i = 0; i < count; i++) {
        racers[i] = (struct racer){.start = &start, .task = task, .index = i, .context = context};
        ck_assert_int_eq(pthread_create(&racers[i].thread, NULL, run_racer, &racers[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(racers[i].thread, NULL);
    pthread_barrier_destroy(&start);
}
