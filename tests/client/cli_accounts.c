/* The tool's help, exit codes and accounts. */
#include "tests/client/steps.h"

#include <ctype.h>

TEST(every_command_has_help_and_is_in_the_manual)
{
    struct device device = new_device();
    const char *manual = file_read("docs/cli.md").data;
    char *help = textf("%s", cli(device, 0, "--help"));
    size_t commands = 0;
    for (char *line; (line = strsep(&help, "\n"));) {
        if (strncmp(line, "  ", 2) != 0 || !islower((unsigned char)line[2]))
            continue;
        *strstr(line + 2, "  ") = '\0';
        assert_has(manual, textf("`%s`", line + 2));
        const char *words[8] = {"help"};
        for (size_t count = 1; (words[count] = strtok_r(NULL, " ", &line)); count++)
            continue;
        struct outcome own = expect_exit(process_wait(cli_start(device, "", words)), 0);
        for (const char *at = own.out.data; (at = strstr(at, "\n  --")); at++)
            assert_has(manual, textf("`%.*s", (int)strcspn(at + 3, " "), at + 3));
        commands++;
    }
    ck_assert_uint_gt(commands, 30);
}

TEST(each_kind_of_failure_has_its_exit_code)
{
    struct device device = new_device();
    assert_has(cli(device, 2, "putt"), "no command 'putt'");
    assert_has(cli(device, 2, "put", "a"), "Usage: saveslot put SLOT PATH");
    assert_has(cli(device, 2, "ls", "--purge"), "takes no --purge");
    assert_has(cli(device, 2, "ls", "--colour"), "--colour");
    assert_has(cli(device, 5, "ls"), "saveslot login");
    assert_has(cli(device, 6, "login", "--server", nginx_start("return 404;")), "HTTP 404");

    device = guest_device(NULL, NULL);
    ck_assert_str_eq(json_text(cli(device, 3, "get", "a", "out", "--json"), "code"),
                     "slot_not_found");
    ck_assert_str_eq(json_text(cli(device, 1, "put", "a", "absent", "--json"), "code"),
                     "file_error");
    assert_has(cli(device, 2, "put", "a", "-", "--playtime", "long"), "must be a number");
    ck_assert_str_eq(tree(device, "."), "");
}

TEST(credentials_are_private_and_go_only_to_their_server)
{
    struct device device = guest_device(NULL, NULL);
    cli_with_input(device, "save", 0, "put", "a", "-");
    ck_assert_str_eq(run("find", device.home, "-perm", "/077").out.data, "");
    struct relay *other = relay_start(shared_server());
    cli(device, 5, "ls", "--server", other->url);
    ck_assert_uint_eq(other->bytes_up, 0);
}

TEST(a_certificate_is_verified_and_remembered)
{
    const char *certificate, *url = nginx_start_tls("IP:127.0.0.1", &certificate);
    struct device device = new_device();
    assert_has(cli(device, 6, "login", "--server", url), "--ca-file");
    cli(device, 0, "login", "--server", url, "--ca-file", certificate);
    assert_has(cli(device, 0, "ls"), "No saves yet");
}

TEST(a_guest_registers_and_another_guest_merges_in)
{
    struct device pc = guest_device(NULL, NULL), deck = guest_device(NULL, NULL);
    const char *name = unique_name();
    cli_with_input(pc, "1", 0, "put", "from-pc", "-");
    cli_with_input(deck, "2", 0, "put", "from-deck", "-");
    assert_has(cli_with_input(pc, "open sesame\n", 0, "register", name), "recovery codes");

    cli_with_input(deck, "not the one\n", 5, "login", name);
    assert_has(cli_with_input(deck, "open sesame\n", 1, "login", name), "--merge");
    cli_with_input(deck, "\xef\xbb\xbfopen sesame\r\n", 0, "login", name, "--merge");
    ck_assert_str_eq(cli(deck, 0, "get", "from-pc"), "1");
    ck_assert_str_eq(cli(pc, 0, "get", "from-deck"), "2");
}

TEST(a_password_is_changed_and_recovered)
{
    struct device pc = new_device(), deck = new_device();
    const char *name = unique_name(), *server = textf("--server=%s", shared_server()->url);
    const char *code = json_text(
        cli_with_input(pc, "the first", 0, "register", name, server, "--json"), "recovery_codes.0");
    cli_with_input(pc, "the first\nthe second\n", 0, "passwd");
    cli_with_input(deck, textf("%s\nthe third\n", code), 0, "recover", name, server);
    assert_has(cli(pc, 5, "whoami"), "saveslot login USERNAME");
    cli_with_input(pc, "the third", 0, "login", name);
    assert_has(cli(pc, 0, "name", "勇者🎮"), "勇者🎮");
    assert_has(cli(pc, 2, "erase"), "--yes");
    cli(pc, 0, "erase", "--yes");
    cli(deck, 5, "whoami");
}

TEST(a_guest_is_not_signed_out_of_their_last_device_by_accident)
{
    struct device pc = guest_device(NULL, NULL), deck = paired_device(pc);
    assert_has(cli(pc, 0, "devices"), "this one");
    cli(deck, 0, "logout");
    cli(deck, 5, "ls");
    assert_has(cli(pc, 1, "logout"), "--abandon");
    const char *id = json_text(cli(pc, 0, "login", "--json"), "player.id");
    cli(pc, 0, "logout", "--abandon");
    ck_assert_str_ne(json_text(cli(pc, 0, "login", "--json"), "player.id"), id);
}

TEST(a_token_that_the_server_has_dropped_is_renewed)
{
    struct device device = guest_device(NULL, NULL);
    expect_exit(run_command(.argv = {"sh", "-c", "sed -i 's/\"token\": \"/&x/' accounts/*"},
                            .folder = device.home),
                0);
    cli_with_input(device, "kept", 0, "put", "a", "-");
    ck_assert_str_eq(cli(device, 0, "get", "a"), "kept");
}

TEST(a_label_cannot_control_the_terminal)
{
    struct device device = guest_device(NULL, NULL);
    cli(device, 0, "put", "勇者", "-", "--label", "a\033[2J\nb");
    assert_has(cli(device, 0, "ls"), "a?[2J?b");
    ck_assert_str_eq(json_text(cli(device, 0, "ls", "--json"), "slots.0.label"), "a\033[2J\nb");
}
