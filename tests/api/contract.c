/* The server, openapi.yaml and the README agree. contract.js does the comparing. */
#include "tests/api/steps.h"

static struct outcome compare(const char *check, struct bytes input)
{
    return run_command(.argv = {"node", "tests/api/contract.js", check}, .input = input);
}

static const char *const tables[] = {"routes", "problems"};

TEST_EACH(the_servers_tables_match_the_spec, tables)
{
    struct bytes table = expect_exit(run(built("saveslotd"), tables[row]), 0).out;
    /* With one line held back, that line must be the only difference. */
    const char *rest = strchr(table.data, '\n') + 1;
    ck_assert_str_eq(
        expect_exit(compare(tables[row], bytes_of(rest)), 1).out.data,
        textf("only in openapi.yaml: %.*s\n", (int)strcspn(table.data, "\t\n"), table.data));
}

TEST(every_write_that_an_operator_can_make_has_words_for_the_audit_log)
{
    char *routes = expect_exit(run(built("saveslotd"), "routes"), 0).out.data;
    for (const char *line; *(line = strsep(&routes, "\n"));) {
        bool reads = strncmp(line, "GET ", 4) == 0 || strncmp(line, "HEAD ", 5) == 0;
        require(reads || strstr(line, " open ") || strchr(line, '\t')[1],
                "give this route an .audit in routes.c: %s", line);
    }
}

TEST(the_server_serves_the_spec)
{
    expect_body(call(anonymous(shared_server()), "GET /openapi.yaml"), 200,
                file_read("openapi.yaml"));
}

/* tests/runtime looks inside these two. */
TEST(the_metrics_and_the_export_are_served)
{
    assert_contains(expect(call(admin(shared_server()), "GET /metrics"), 200).body.data, "# TYPE");
    ck_assert_mem_eq(expect(call(new_guest(), "GET /v1/me/export"), 200).body.data, "PK", 2);
}

TEST(the_checker_notices_what_the_spec_does_not_say)
{
    const char *exchanges =
        "{'request': 'GET /healthz', 'status': 200, 'size': 1, 'headers': {'x-odd': '1',"
        " 'content-type': 'application/json'}, 'body': '{\\'status\\': \\'ok\\', \\'odd\\': 1}'}\n"
        "{'request': 'GET /v1/slots/a', 'status': 200, 'size': 1, 'headers': {}}\n"
        "{'request': 'GET /v1/me', 'status': 202, 'size': 0, 'headers': {}}\n"
        "{'request': 'GET /v1/me', 'status': 409, 'size': 1, 'headers': {},"
        " 'body': '{\\'code\\': \\'last_device\\'}'}\n";
    const char *faults =
        expect_exit(compare("replies", bytes_of(text_replace(exchanges, "'", "\""))), 1).out.data;
    assert_contains(faults, "undocumented header x-odd");
    assert_contains(faults, "\"unevaluatedProperty\":\"odd\"");
    assert_contains(faults, "lacks the header save-rev");
    assert_contains(faults, "lacks X-Request-Id");
    assert_contains(faults, "202 is an undocumented status");
    assert_contains(faults, "undocumented code last_device");
}

static const char *readme_curl_example(void)
{
    const char *block = file_read("README.md").data;
    while ((block = strstr(block, "```sh\n"))) {
        block += strlen("```sh\n");
        const char *script = textf("%.*s", (int)(strstr(block, "```") - block), block);
        if (strstr(script, "curl"))
            return script;
    }
    fail_at(__FILE__, __LINE__, "README.md has no sh block with curl in it");
}

TEST(the_readmes_curl_example_saves_and_loads)
{
    const char *script = readme_curl_example();
    assert_contains(script, "127.0.0.1:8080");
    script = text_replace(script, "127.0.0.1:8080", textf("127.0.0.1:%d", shared_server()->port));
    struct bytes out =
        expect_exit(run_command(.argv = {"sh", "-ec", script}, .folder = temp_folder()), 0).out;
    const char *saved = strstr(out.data, "level 3");
    require(saved && strspn(saved + 7, "\n") == strlen(saved + 7), "it printed: %s", out.data);
}

FINAL_TEST(every_reply_fits_the_spec_and_every_operation_is_tested)
{
    expect(call(anonymous(shared_server()), "GET /healthz"), 200);
    struct bytes exchanges = file_read(exchanges_path());
    expect_exit(compare("replies", exchanges), 0);
    if (!tests_were_chosen())
        expect_exit(compare("coverage", exchanges), 0);
}
