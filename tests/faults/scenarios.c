#include "tests/faults/scenarios.h"

/* A log that is only for retrying requests, for another caller at the same server. */
static struct write_log *beside(const struct write_log *write_log, const char *token)
{
    static struct write_log other;
    other.caller = (struct caller){write_log->caller.url, .token = token};
    return &other;
}

static struct reply try_sign_in(const struct write_log *write_log, const char *fields)
{
    return retry(beside(write_log, NULL), "POST /v1/sessions",
                 .json = textf("{'game': '%s', %s}", write_log->caller.game, fields));
}

static void expect_session(struct reply reply, const char *player_id)
{
    struct caller player = signed_in(anonymous(shared_server()), reply);
    expect_json(call(player, "GET /v1/me"), 200, textf("{'id': '%s'}", player_id));
}

static long long players_of(const struct write_log *write_log)
{
    return sql_number(shared_server(), textf("SELECT count(*) FROM players WHERE game = '%s'",
                                             write_log->caller.game));
}

static void sign_in_a_guest(struct write_log *write_log, const struct write *save)
{
    (void)save;
    long long before = players_of(write_log);
    struct reply reply = try_sign_in(write_log, textf("'device_key': '%s'", unique_name()));
    expect_session(reply, field(reply, "player.id"));
    ck_assert_int_eq(players_of(write_log), before + 1);
}

/* If the first attempt committed, the name is taken: by this player, whose password then works. */
static void register_and_sign_in(struct write_log *write_log, const struct write *save)
{
    (void)save;
    long long before = players_of(write_log);
    const char *fields = textf("'username': '%s', 'password': '" PASSWORD "'", unique_name());
    struct reply reply = retry(beside(write_log, NULL), "POST /v1/players",
                               .json = textf("{'game': '%s', %s}", write_log->caller.game, fields));
    if (reply.status != 201)
        expect_problem(reply, 409, "username_taken");
    reply = try_sign_in(write_log, fields);
    expect_session(reply, field(reply, "player.id"));
    ck_assert_int_eq(players_of(write_log), before + 1);
}

/* If the first attempt committed, the code is used up, and the device's key signs it in. */
static void pair_a_device(struct write_log *write_log, const struct write *save)
{
    (void)save;
    struct caller player = new_guest_of(shared_server(), write_log->caller.game);
    const char *code =
        field(retry(beside(write_log, player.token), "POST /v1/pairing-codes"), "pairing_code");
    const char *key = textf("'device_key': '%s'", unique_name());
    struct reply reply = try_sign_in(write_log, textf("%s, 'pairing_code': '%s'", key, code));
    if (reply.status != 201) {
        expect_problem(reply, 401, "invalid_pairing_code");
        reply = try_sign_in(write_log, textf("%s, 'create': false", key));
    }
    expect_session(reply, player.id);
}

static void load_whole(struct write_log *write_log, const struct write *save)
{
    expect_body(retry(write_log, "GET /v1/slots/run"), 200, save->files[0]);
}

static void load_as_delta(struct write_log *write_log, const struct write *save)
{
    struct bytes base = save->source->files[0];
    struct reply reply =
        retry(write_log, "GET /v1/slots/run",
              .headers = {"Accept-Encoding: dcz",
                          textf("Available-Dictionary: :%s:", base64(sha256_raw(base)))});
    ck_assert_pstr_eq(header(expect(reply, 200), "content-encoding"), "dcz");
    ck_assert(bytes_equal(delta_apply(base, reply.body), save->files[0]));
}

static void load_several_files(struct write_log *write_log, const struct write *save)
{
    (void)save;
    const char *line = "POST /v1/slots/run/versions/head/download";
    const char *list = "{'files': [{'path': 'save'}, {'path': 'cover'}]}";
    struct reply undisturbed =
        expect(call(via(shared_server(), write_log->caller), line, .json = list), 200);
    expect_body(retry(write_log, line, .json = list), 200, undisturbed.body);
}

static void load_damage(struct write_log *write_log, const struct write *save)
{
    (void)save;
    struct caller player = new_guest();
    const char *sound = rev(advance(player, "a", "", "sound"));
    advance(player, "a", "", "damaged");
    sql_about(player, "UPDATE contents SET frame = 'noise' WHERE owner_id = $player AND size = 7");
    expect_json(retry(beside(write_log, player.token), "GET /v1/slots/a"), 500,
                textf("{'code': 'content_damaged', 'sound_version': '%s'}", sound));
    expect(call(player, "DELETE /v1/me"), 204);
}

/* The server holds a copy that has gone bad unnoticed, so it must not skip storing this one. */
static void save_over_damage(struct write_log *write_log, const struct write *save)
{
    struct caller player = new_guest();
    expect(put_bytes(player, "a", save->files[0]), 201);
    sql_about(player, "UPDATE pieces SET frame = 'noise' WHERE owner_id = $player");
    expect(retry(beside(write_log, player.token), "PUT /v1/slots/b", .body = save->files[0],
                 .headers = {"Idempotency-Key: b"}),
           201);
    expect_body(load(player, "b"), 200, save->files[0]);
}

static void list_and_read_stats(struct write_log *write_log, const struct write *save)
{
    expect_json(retry(write_log, "GET /v1/slots"), 200,
                textf("{'slots': [{'rev': '%s'}]}", save->rev));
    expect_json(retry(write_log, "GET /v1/stats"), 200, "{'stats': {'n0': {'total': 1}}}");
}

/* An export that has begun can only be cut short, which the sender sees as a broken connection. */
static void export(struct write_log *write_log, const struct write *save)
{
    const char *zip = file_write(textf("%s/zip", temp_folder()),
                                 expect(retry(write_log, "GET /v1/me/export"), 200).body);
    expect_exit(run("unzip", "-t", zip), 0);
    ck_assert(bytes_equal(run("unzip", "-p", zip, "saves/run/1/save").out,
                          write_log->writes[0].files[0]));
    ck_assert(bytes_equal(run("unzip", "-p", zip, "saves/run/2/save").out, save->files[0]));
    assert_contains(run("unzip", "-p", zip, "profile.json").out.data, write_log->caller.id);
}

const struct scenario scenarios[] = {
    {"guest sign-in", SMALL_SAVE, false, sign_in_a_guest},
    {"registration and sign-in", SMALL_SAVE, false, register_and_sign_in},
    {"pairing", SMALL_SAVE, false, pair_a_device},
    {"small save", SMALL_SAVE, false, NULL},
    {"large save", LARGE_SAVE, false, NULL},
    {"multipart save", MULTIPART_SAVE, true, NULL},
    {"tus save", TUS_SAVE, false, NULL},
    {"delta save", DELTA_SAVE, true, NULL},
    {"save over damage", LARGE_SAVE, true, save_over_damage},
    {"restore", RESTORE, false, NULL},
    {"delete", DELETE, false, NULL},
    {"stat add", STAT_ADD, false, NULL},
    {"small load", SMALL_SAVE, false, load_whole},
    {"large load", LARGE_SAVE, false, load_whole},
    {"delta load", DELTA_SAVE, false, load_as_delta},
    {"load of several files", MULTIPART_SAVE, false, load_several_files},
    {"load of damage", SMALL_SAVE, true, load_damage},
    {"list and stats", MULTIPART_SAVE, false, list_and_read_stats},
    {"export", LARGE_SAVE, false, export},
    {0},
};
