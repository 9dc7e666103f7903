/*
 * Every route, tried by everyone who has no right to it. They must learn nothing of the victim, and
 * change no row but their own. The same requests then succeed for those who have the right.
 */
#include "tests/overload/gauges.h"
#include "tests/overload/trials.h"

#include <stdlib.h>

struct matrix {
    struct victim victim;
    struct caller impostors[6]; /* whose tokens are no good */
    struct caller monitor;
    struct caller rival; /* another game's server key */
    size_t cells;
};

static const char *access_for(enum reach reach)
{
    return reach == ANYONES ? "open" : reach <= GAMES ? "player" : "admin";
}

TEST(every_route_has_a_trial)
{
    char *routes = expect_exit(run(built("saveslotd"), "routes"), 0).out.data;
    size_t count = 0;
    for (const char *line; *(line = strsep(&routes, "\n")); count++) {
        const struct trial *trial = trials;
        while (trial->route &&
               strstr(line, textf("%s %s ", trial->route, access_for(trial->reach))) != line)
            trial++;
        require(trial->route, "add this route, with its access, to trials.c: %s", line);
    }
    ck_assert_ptr_null(trials[count].route);
}

/* A digest of each table, leaving out counts of players and the rows of any but the victim. */
static const char *digest_tables(const struct victim *victim)
{
    return sql_about(
        victim->player,
        "SELECT tablename, xpath('//md5/text()', query_to_xml(format($$"
        "  SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM %I t WHERE NOT EXISTS ("
        "    SELECT FROM players p WHERE p.id <> $player AND strpos(t::text, p.id::text) > 0)"
        "  $$, tablename), false, false, ''))"
        "FROM pg_tables WHERE schemaname = 'saveslot' AND tablename <> 'tallies' ORDER BY 1");
}

static bool shows_victim(struct reply reply, const struct victim *victim)
{
    struct bytes body = reply.body;
    return memmem(body.data, body.size, SECRET, strlen(SECRET)) ||
           memmem(body.data, body.size, victim->player.id, strlen(victim->player.id));
}

/* `status` is 0 if the caller may well succeed, at something of their own. */
static void try_cell(struct matrix *matrix, const struct trial *trial, struct caller caller,
                     int status)
{
    struct reply reply = trial_make(trial, &matrix->victim, caller);
    if (status)
        expect(reply, status);
    require(reply.status < 500 && !shows_victim(reply, &matrix->victim), "%s gave %d: %s",
            reply.line, reply.status, reply.body.data);
    matrix->cells++;
}

static struct caller bearing(const char *token)
{
    return (struct caller){shared_server()->url, .token = token};
}

static struct caller posing(struct caller caller, const struct matrix *matrix)
{
    caller.header = as_operator(matrix->victim.player).header;
    return caller;
}

static void try_as_another_player(struct matrix *matrix, const struct trial *trial,
                                  const char *game)
{
    struct caller stranger = new_guest_of(shared_server(), game);
    bool is_neighbour = strcmp(game, matrix->victim.player.game) == 0;
    try_cell(matrix, trial, posing(stranger, matrix), 403);
    if (trial->reach > GAMES) {
        try_cell(matrix, trial, stranger, 403);
    } else if (trial->reach == VICTIMS) {
        try_cell(matrix, trial, stranger, 404);
    } else if (trial->reach == CALLERS || !is_neighbour) {
        try_cell(matrix, trial, stranger, 0);
    }
}

/* The rival names its own game, which it may, and in it the victim's things. */
static void try_through_another_game(struct matrix *matrix, const struct trial *trial)
{
    if (!strstr(trial->route, "{player}") && !(trial->id && strstr(trial->id, "rollback")))
        return;
    struct trial detour = *trial;
    detour.route = text_replace(trial->route, "{game}", matrix->rival.game);
    try_cell(matrix, &detour, matrix->rival, 404);
}

static void try_all_intruders(struct matrix *matrix, const struct trial *trial)
{
    if (trial->reach == ANYONES) {
        try_cell(matrix, trial, bearing(NULL), 0);
        return;
    }
    for (size_t i = 0; i < COUNT(matrix->impostors); i++)
        try_cell(matrix, trial, matrix->impostors[i], 401);
    try_as_another_player(matrix, trial, matrix->victim.player.game);
    try_as_another_player(matrix, trial, matrix->rival.game);
    try_cell(matrix, trial, posing(matrix->rival, matrix), trial->reach == KEYS ? 200 : 403);
    try_through_another_game(matrix, trial);
    if (trial->reach != MONITORS)
        try_cell(matrix, trial, posing(matrix->monitor, matrix), 403);
    if (trial->reach > GAMES)
        try_cell(matrix, trial, matrix->victim.player, 403);
    if (trial->reach > OPERATORS)
        try_cell(matrix, trial, bearing(matrix->victim.server_key), 403);
}

static void try_rightfully(const struct victim *victim, const struct trial *trial)
{
    struct caller caller = trial->reach <= GAMES       ? victim->player
                           : trial->reach <= OPERATORS ? bearing(victim->server_key)
                                                       : admin(shared_server());
    struct reply reply = trial_make(trial, victim, caller);
    require(reply.status / 100 == 2, "%s gave %d: %s", reply.line, reply.status, reply.body.data);
    bool reads = trial->reach <= GAMES && strncmp(trial->route, "GET", 3) == 0;
    require(!reads || shows_victim(reply, victim), "%s would show no leak", reply.line);
}

static void gather_intruders(struct matrix *matrix)
{
    struct caller player = matrix->victim.player;
    struct caller signed_out = pair_device(player, "sold");
    expect(call(signed_out, "DELETE /v1/sessions/current"), 204);
    struct reply key = manage(player.game, "POST", "/keys", "{'name': 'leaked'}");
    expect(manage(player.game, "DELETE", textf("/keys/%s", field(key, "id")), NULL), 204);
    struct caller stranger = new_guest_of(shared_server(), player.game);

    struct caller *impostor = matrix->impostors;
    *impostor++ = bearing(NULL);
    *impostor++ = posing(bearing(NULL), matrix);
    *impostor++ = signed_out;
    *impostor++ = bearing(text_replace(stranger.token, stranger.id, player.id));
    *impostor++ = posing(bearing(field(key, "token")), matrix);
    *impostor = posing(bearing(ADMIN_TOKEN "x"), matrix);

    key = call(admin(shared_server()), "POST /v1/admin/keys",
               .json = "{'name': 'monitor', 'kind': 'metrics'}");
    matrix->monitor = bearing(field(key, "token"));
    const char *other_game = new_game("{'achievements': {'found': {'name': 'a'}, 'gift': {'name': "
                                      "'b'}}, 'leaderboards': {'best': {'stat': 'kills'}}}");
    matrix->rival = bearing(field(manage(other_game, "POST", "/keys", "{'name': 'k'}"), "token"));
    matrix->rival.game = other_game;
}

TEST(no_route_lets_an_intruder_read_or_change_anything)
{
    setenv("SAVESLOT_JOBS", "off", 1);
    use_own_database();
    struct matrix matrix = {.victim = victim_create()};
    gather_intruders(&matrix);

    const char *before = digest_tables(&matrix.victim);
    for (const struct trial *trial = trials; trial->route; trial++)
        try_all_intruders(&matrix, trial);
    ck_assert_str_eq(digest_tables(&matrix.victim), before);

    size_t routes = 0;
    for (; trials[routes].route; routes++)
        if (trials[routes].reach != ANYONES)
            try_rightfully(&matrix.victim, &trials[routes]);
    ck_assert_str_ne(digest_tables(&matrix.victim), before);
    publish_figures("%zu routes, %zu intrusions", routes, matrix.cells);
}
