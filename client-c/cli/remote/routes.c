#include "client-c/cli/remote/routes.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>
#include <strings.h>

enum {
    DEFAULT_ROWS = 100,
    PAGE_ROWS = 1000,
};

const char *escaped(const char *text)
{
    return keep(curl_easy_escape(NULL, text, 0));
}

const char *game_route(const struct session *session, const char *rest)
{
    return textf("/v1/admin/games/%s%s", escaped(session->game), rest);
}

const char *with_query(const char *target, const char *name, const char *value)
{
    return value ? textf("%s%c%s=%s", target, strchr(target, '?') ? '&' : '?', name, escaped(value))
                 : target;
}

const saveslot_reply *call_route(struct session *session, const char *method, const char *target,
                                 const char *body)
{
    /* libcurl would fold such a name away, and call the route above it. */
    const char *path = textf("%.*s/", (int)strcspn(target, "?"), target);
    if (strstr(path, "//") || strstr(path, "/./") || strstr(path, "/../"))
        fail(EXIT_USAGE, "usage", "A name cannot be empty, '.' or '..'.");
    saveslot_reply *reply;
    MUST(session, saveslot_call(session->client, method, target, body, option(OPTION_KEY), &reply));
    return keep(reply);
}

json_t *ask(struct session *session, const char *method, const char *target, const json_t *body)
{
    const char *reply =
        call_route(session, method, target, body ? keep(saveslot_json_dump(body)) : NULL)->json;
    return keep(*reply ? saveslot_json_parse(reply, strlen(reply)) : json_object());
}

/* Gathers pages until `list` has `most` rows. "next_cursor" is then set if there are more. */
static json_t *ask_pages(struct session *session, const char *target, const char *list, size_t most)
{
    json_t *rows = keep(json_array()), *page = NULL;
    do {
        size_t left = most - json_array_size(rows);
        const char *limited =
            with_query(target, "limit", textf("%zu", left < PAGE_ROWS ? left : PAGE_ROWS));
        page = ask(session, "GET",
                   with_query(limited, "cursor", saveslot_json_text(page, "next_cursor")), NULL);
        if (json_array_extend(rows, json_object_get(page, list)) != 0)
            fail(EXIT_TRY_AGAIN, "bad_reply", "The reply from %s has no list of %s.",
                 session->server, list);
    } while (json_array_size(rows) < most && saveslot_json_text(page, "next_cursor"));
    json_object_set(page, list, rows);
    return page;
}

json_t *body_of(const char *const *names_and_texts, size_t count)
{
    json_t *body = keep(json_object());
    for (const char *const *pair = names_and_texts; pair < names_and_texts + count; pair += 2)
        if (pair[1] && json_object_set_new(body, pair[0], json_string(pair[1])) != 0)
            fail(EXIT_USAGE, "usage", "The %s is not valid UTF-8.", pair[0]);
    return body;
}

/* A player may choose a username that looks like another's id, so an id is never searched for. */
static bool is_id(const char *text)
{
    return strlen(text) == 36 && text[8] == '-' && strspn(text, "0123456789abcdefABCDEF-") == 36;
}

/* `name` is PROVIDER:SUBJECT. */
static bool has_identity(const json_t *player, const char *name)
{
    size_t i;
    const json_t *identity;
    json_array_foreach (json_object_get(player, "identities"), i, identity)
        if (strcmp(name, textf("%s:%s", saveslot_json_text(identity, "provider"),
                               saveslot_json_text(identity, "subject"))) == 0)
            return true;
    return false;
}

const char *find_player(struct session *session, const char *name)
{
    name = trimmed(name);
    if (is_id(name))
        return name;
    const char *target = with_query(game_route(session, "/players"), "q", name), *found = NULL;
    size_t i;
    const json_t *row,
        *rows = json_object_get(ask_pages(session, target, "players", PAGE_ROWS), "players");
    json_array_foreach (rows, i, row) {
        const char *username = saveslot_json_text(row, "username");
        const char *external_id = saveslot_json_text(row, "external_id");
        if (!(username && strcasecmp(username, name) == 0) &&
            !(external_id && strcmp(external_id, name) == 0) && !has_identity(row, name))
            continue;
        if (found)
            fail(EXIT_USAGE, "usage", "'%s' names more than one player. Give the id.", name);
        found = saveslot_json_text(row, "id");
    }
    if (!found)
        fail(EXIT_FAILED, "player_not_found",
             "The game '%s' has no player with the id, username or external id '%s'. Search with "
             "'saveslot admin player ls TEXT'.",
             session->game, name);
    return found;
}

bool print_reply(const json_t *reply)
{
    return option(OPTION_JSON) && print_json(keep(saveslot_json_dump(reply)));
}

/* The member's name says how it is shown. NULL if it is null, false or absent. */
static const char *member_text(const json_t *value, const char *column)
{
    char *rest = textf("%s", column);
    for (const char *key; (key = strsep(&rest, "."));)
        value = json_object_get(value, key);
    if (!value || json_is_null(value) || json_is_false(value))
        return NULL;
    saveslot_number number = saveslot_json_as_number(value);
    if (*number.text)
        return strstr(column, "_bytes") ? size_text((uint64_t)saveslot_number_to_integer(number))
                                        : textf("%s", number.text);
    if (!json_is_string(value))
        return json_is_true(value) ? "yes" : keep(saveslot_json_dump(value));
    bool is_time =
        strstr(" at as_of created_at expires_at last_seen since until ", textf(" %s ", column));
    return is_time ? time_text(json_string_value(value)) : json_string_value(value);
}

static const char *heading_of(const char *column)
{
    const char *dot = strrchr(column, '.');
    char *heading = textf("%s", dot ? dot + 1 : column), *unit = strstr(heading, "_bytes");
    if (unit)
        *unit = '\0';
    for (char *at = heading; *at; at++)
        *at = (char)(*at == '_' ? ' ' : toupper((unsigned char)*at));
    return heading;
}

void print_members(const json_t *object, const char *columns)
{
    char *rest = textf("%s", columns);
    for (const char *column, *text; (column = strsep(&rest, " "));)
        if ((text = member_text(object, column)))
            say("%-20s%s", heading_of(column), text);
}

void print_rows(const json_t *rows, const char *columns, const char *if_empty)
{
    const char *names[TABLE_MAX_COLUMNS], *cells[TABLE_MAX_COLUMNS];
    size_t count = 0;
    for (char *rest = textf("%s", columns); rest; count++)
        cells[count] = heading_of(names[count] = strsep(&rest, " "));
    table_add(cells, count);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = member_text(json_array_get(rows, row), names[i]);
        table_add(cells, count);
    }
    table_print(if_empty);
}

void print_list(struct session *session, const char *target, const char *list, const char *columns)
{
    size_t most = option(OPTION_LIMIT) ? (size_t)option_count(OPTION_LIMIT) : DEFAULT_ROWS;
    const json_t *reply = ask_pages(session, target, list, most);
    if (print_reply(reply))
        return;
    print_rows(json_object_get(reply, list), columns, textf("No %s.", list));
    if (saveslot_json_text(reply, "next_cursor"))
        note("There are more than these %zu. Raise --limit to see them.", most);
}
