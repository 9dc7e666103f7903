/* A game's document. */
#include "tests/api/steps.h"

static struct reply put_game(const char *game, const char *document)
{
    return manage(game, "PUT", "", document);
}

static struct reply get_game(const char *game)
{
    return manage(game, "GET", "", NULL);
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

/* The check of every reply then holds the spec to this. */
TEST(a_document_s_choices_come_back_in_the_letter_case_they_were_sent_in)
{
    const char *document =
        "{'stats': {'lap': {'total': 'MIN'}},"
        " 'achievements': {'reader': {'when': [{'journal': 'lore', 'state': 'Seen', 'at_least': "
        "1}]}},"
        " 'leaderboards': {'laps': {'stat': 'lap', 'order': 'ASC', 'reset': 'Weekly'}}}";
    expect_json(put_game(unique_name(), document), 201, document);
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
    {"{'stats': {'kills': {'max_chnage': 5}}}", "/stats/kills/max_chnage", 400},
    {"{'stats': {'kills': {'total': 'mean'}}}", "/stats/kills/total", 422},
    {"{'stats': {'kills': {'min': 5, 'max': 1}}}", "/stats/kills", 422},
    {"{'achievements': {'a': {'when': [{'achievement': 'b'}]}}}", "/achievements/a/when/0", 422},
    {"{'achievements': {'a': {'when': [{'stat': 'kills'}]}}}", "/achievements/a/when/0", 422},
    {"{'achievements': {'a': {'when': [{'achievement': 'a'}]}}}", "/achievements/a", 422},
    {"{'achievements':{'a':{'when':[{'achievement':'b'}]},'b':{'when':[{'achievement':'a'}]}}}",
     "/achievements/", 422},
    {"{'leaderboards': {'top': {'stat': 'k', 'reset': 'yearly'}}}", "/leaderboards/top/reset", 422},
    {"{'stats': {'kills': {}}, 'leaderboards': {'top': {'stat': 'kils'}}}",
     "/leaderboards/top/stat", 422},
    {"{'stats': {'gold': {}}, 'achievements': {'a': {'when': [{'stat': 'Glod', 'at_least': 1}]}}}",
     "/achievements/a/when/0/stat", 422},
    {"{'stats': {'a/b': {}, 'a/b ': {}}}", "/stats/a~1b", 422},
    {"{'leaderboards': {'top': {'stat': 'a\\tb'}}}", "/leaderboards/top/stat", 422},
    {"{'leaderboards': {'top': {}}}", "/leaderboards/top", 422},
    {"{'strict': true, 'leaderboards': {'top': {'stat': 'k'}}}", "/leaderboards/top", 422},
};

TEST_EACH(a_faulty_document_is_refused_with_the_place_and_the_old_one_stays, faulty)
{
    const char *game = new_game("{'name': 'Old'}");
    struct reply reply = expect(put_game(game, faulty[row].document), faulty[row].status);
    assert_contains(field(reply, "pointer"), faulty[row].pointer);
    expect_json(get_game(game), 200, "{'name': 'Old'}");
}

TEST(a_name_is_the_same_with_any_outer_spaces_wherever_it_is_written)
{
    struct caller player = guest_under(
        "{'strict': true, 'stats': {'\\u00a0kills ': {'max': 9007199254740993}}, 'leaderboards': {"
        "'top ': {'stat': 'kills\\u3000', 'scope': '\\telf'}}, 'achievements': {' a': {'when': "
        "[{'stat': ' kills', 'at_least': 1}]}}}");
    expect_json(
        report(
            player,
            "{'stats': [{'name': 'kills\\r\\n', 'scope': 'elf\\u2003', 'add': 9007199254740993}]}"),
        200, "{'unlocked': ['a']}");
    expect_json(call(player, "GET /v1/leaderboards/%20top"), 200,
                "{'id': 'top', 'me': {'rank': 1}}");
}

TEST(an_undefined_stat_that_is_no_slip_can_be_ranked)
{
    new_game("{'stats': {'level1': {}, 'hp': {}}, 'leaderboards': {'a': {'stat': 'level2'},"
             " 'b': {'stat': 'xp'}, 'c': {'stat': 'level'}}}");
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

TEST(a_document_as_windows_saves_it_works_like_a_clean_one)
{
    const char *clean = file_read("docs/dungeon.json").data;
    struct caller player = guest_under("{}");
    expect(put_game(player.game, textf("\xef\xbb\xbf%s", text_replace(clean, "\n", "\r\n"))), 200);
    expect_body(call(player, "GET /v1/achievements"), 200,
                call(new_adventurer(), "GET /v1/achievements").body);
}

TEST(the_overview_and_stats_total_a_games_players)
{
    struct caller one = new_adventurer();
    struct caller two = new_guest_of(shared_server(), one.game);
    slay(one, "elf", 2);
    slay(one, "monk", 3);
    slay(two, "elf", 4);
    expect(put(one, "a", "save"), 201);
    expect(put(one, "a?on_conflict=keep", "rival"), 202);
    expect_json(manage(one.game, "GET", "/stats", NULL), 200,
                "{'stats': {'kills': {'total': 9, 'players': 2}}}");
    expect_json(
        manage(one.game, "GET", "/overview", NULL), 200,
        textf("{'players': 2, 'slots': 1, 'saves': 2, 'conflicts': 1, 'stored_bytes': %lld}",
              stored_bytes(one)));
}

TEST(a_game_can_be_created_from_a_compressed_document)
{
    expect(call(admin(shared_server()), textf("PUT /v1/admin/games/%s", unique_name()),
                .body = zstd_pack(bytes_of("{}")), .headers = {"Content-Encoding: zstd"}),
           201);
}
