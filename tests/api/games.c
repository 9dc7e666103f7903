/* A game's document. */
#include "tests/api/steps.h"

static struct reply put_game(const char *game, const char *document)
{
    return call(admin(shared_server()), textf("PUT /v1/admin/games/%s", game), .json = document);
}

static struct reply get_game(const char *game)
{
    return call(admin(shared_server()), textf("GET /v1/admin/games/%s", game));
}

TEST(a_document_comes_back_as_sent_and_applies_to_existing_players)
{
    const char *game = textf("my-game_%s", unique_name());
    expect_problem(get_game(game), 404, "game_not_found");
    expect_json(put_game(game, "{'name': 'Dungeon'}"), 201, "{'name': 'Dungeon'}");
    struct caller player = new_guest_of(shared_server(), game);

    const char *document = "{\"limits\": {\"slots\": 3.0},\n \"name\": \"Dungeon II\"}";
    expect(put_game(text_replace(game, "my", "MY"), document), 200);
    expect_text(get_game(game), document);
    expect_json(call(player, "GET /v1/me"), 200, "{'limits': {'slots': 3, 'files': 10000}}");
}

static const struct {
    const char *document, *pointer;
    int status;
} faulty[] = {
    {"{'nmae': 'x'}", "/nmae", 400},
    {"{'limits': {'slot': 3}}", "/limits/slot", 400},
    {"{'name': 3}", "/name", 422},
    {"{'limits': []}", "/limits", 422},
    {"{'limits': {'slots': -1}}", "/limits/slots", 422},
    {"{'limits': {'slots': 1.5}}", "/limits/slots", 422},
    {"{'limits': {'stored_bytes': 1e30}}", "/limits/stored_bytes", 422},
    {"{'history': {'days': '30'}}", "/history/days", 422},
};

TEST_EACH(a_faulty_document_is_refused_with_the_place_and_the_old_one_stays, faulty)
{
    const char *game = new_game("{'name': 'Old'}");
    struct reply reply = expect(put_game(game, faulty[row].document), faulty[row].status);
    ck_assert_str_eq(field(reply, "pointer"), faulty[row].pointer);
    expect_json(get_game(game), 200, "{'name': 'Old'}");
}

TEST(a_syntax_error_is_refused_with_its_line)
{
    struct reply reply = put_game(new_game("{}"), "{\n'name': 'x',\n}");
    assert_contains(field(expect_problem(reply, 400, "invalid_json"), "detail"), "line 3");
}

TEST(a_games_id_is_short_and_plain)
{
    expect(put_game("a%20b", "{}"), 400);
    expect(put_game(text_repeat("a", 65), "{}"), 400);
}
