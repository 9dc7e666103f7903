/* What the tool does only at a terminal: it asks, hides a password, and shows that it is busy. */
#include "tests/client/steps.h"
#include "tests/games/terminal.h"

#include <signal.h>

#define at_terminal(device, ...)                             \
    terminal_start(.argv = {built("saveslot"), __VA_ARGS__}, \
                   .env = {textf("SAVESLOT_HOME=%s", (device).home)}, .folder = (device).folder)

static int purge_answering(struct device device, const char *answer)
{
    struct terminal *terminal = at_terminal(device, "rm", "a", "--purge");
    see(terminal, "Type yes");
    press(terminal, answer);
    return terminal_wait(terminal);
}

TEST(only_yes_confirms_a_purge)
{
    struct device device = guest_device(NULL, NULL);
    cli_with_input(device, "level 3", 0, "put", "a", "-");
    ck_assert_int_eq(purge_answering(device, "yesterday\n"), 1);
    ck_assert_str_eq(cli(device, 0, "get", "a"), "level 3");
    ck_assert_int_eq(purge_answering(device, " Yes \n"), 0);
    assert_has(cli(device, 0, "ls", "--json"), "\"slots\":[]");
}

TEST(a_new_password_is_hidden_and_must_be_typed_twice_alike)
{
    struct terminal *terminal = at_terminal(guest_device(NULL, NULL), "register", unique_name());
    see(terminal, "New password");
    press(terminal, "correct horse\n");
    ck_assert_ptr_null(strstr(see(terminal, "The same again"), "horse"));
    press(terminal, "correct house\n");
    ck_assert_int_ne(terminal_wait(terminal), 0);
}

TEST(a_slow_server_shows_the_meter)
{
    struct server *server = server_start_node();
    struct device device = guest_device(server->url, NULL);
    place(device, "hero", "level 3");
    kill(server->process.pid, SIGSTOP);
    struct terminal *terminal = at_terminal(device, "put", "a", "hero");
    see(terminal, "Sending   [");
    kill(server->process.pid, SIGCONT);
    ck_assert_int_eq(terminal_wait(terminal), 0);
    ck_assert_str_eq(cli(device, 0, "get", "a"), "level 3");
}
