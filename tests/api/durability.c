/* A write is reported as stored only if it is. tests/faults has the crashes. */
#include "tests/api/steps.h"

TEST(a_commit_that_fails_for_a_full_disk_is_507_and_loads_go_on)
{
    struct server *server = server_start(.database = database_create());
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "stored"), 201);
    sql(server, "CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS"
                " 'BEGIN RAISE disk_full; END';"
                "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON versions INITIALLY DEFERRED"
                " FOR EACH ROW EXECUTE FUNCTION public.fail()");
    expect_problem(put(player, "a?base=1", "not stored"), 507, "storage_full");
    expect_problem(put_bytes(player, "a?base=1", random_bytes(1, 2 * MIB)), 507, "storage_full");
    expect_text(load(player, "a"), "stored");

    sql(server, "DROP TRIGGER at_commit ON versions");
    expect(put(player, "a?base=1", "stored again"), 200);
    audit_storage(server);
}

TEST(a_spool_that_fails_is_an_error_and_never_a_short_save)
{
    const char *spool = temp_folder();
    struct caller player = via(server_start(.flags = {"--spool", spool}), new_guest());
    expect(put_bytes(player, "a", random_bytes(1, 8 * MIB)), 201);
    folder_remove(spool);

    ck_assert_int_ge(put_bytes(player, "a?base=1", random_bytes(2, 8 * MIB)).status, 500);
    ck_assert_int_ge(load(player, "a").status, 500);
    expect(put(player, "b", "small saves go on"), 201);
    expect_body(load(via(shared_server(), player), "a"), 200, random_bytes(1, 8 * MIB));
}
