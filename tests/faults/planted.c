/* The audit that the other tests rest on can fail: each of these faults is planted by SQL. */
#include "tests/faults/audit.h"

/* Versions 1 to 5 are writes 0 to 4. */
static const enum write_kind later_writes[] = {MULTIPART_SAVE, DELETE, SMALL_SAVE, SMALL_SAVE,
                                               STAT_ADD};

#define VERSION "owner_id = $player AND version = "
#define SCOPE "player_id = $player AND scope = "

static const struct {
    const char *statements;
    struct audit finding;
} faults[] = {
    {"SELECT", {0}},
    {"DELETE FROM versions WHERE " VERSION "1", {.lost = 1}},
    {"DELETE FROM versions WHERE " VERSION "3", {.lost = 1}},
    {"DELETE FROM stats WHERE " SCOPE "'w5'", {.lost = 1}},
    {"UPDATE stats SET value = 2 WHERE " SCOPE "'w5'", {.doubled = 1}},
    /* So that the repeat applies. */
    {"DELETE FROM idempotency_keys WHERE owner_id = $player AND name = 'w3'", {.doubled = 1}},
    {"DELETE FROM stats WHERE " SCOPE "'w1'", {.half_applied = 1}},
    {"DELETE FROM versions WHERE " VERSION "2", {.half_applied = 1}},
    {"UPDATE versions SET hashes[2] = hashes[1] WHERE " VERSION "2", {.half_applied = 1}},
    {"UPDATE slots SET head = 4 WHERE owner_id = $player", {.half_applied = 1}},
};

TEST_EACH(the_audit_finds_exactly_the_fault_that_was_planted, faults)
{
    struct write_log *write_log = write_log_new(new_guest(), 1);
    for (size_t i = 0; i < COUNT(later_writes); i++)
        write_log_write(write_log, later_writes[i]);
    sql_about(write_log->caller, faults[row].statements);
    write_log_repeat(write_log, &write_log->writes[3]);

    struct audit audit = {0};
    audit_write_log(&audit, write_log);
    ck_assert_int_eq(audit.lost, faults[row].finding.lost);
    ck_assert_int_eq(audit.doubled, faults[row].finding.doubled);
    ck_assert_int_eq(audit.half_applied, faults[row].finding.half_applied);
}
