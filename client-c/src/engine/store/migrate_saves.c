/* The part of migration 2 that concerns saves. It leaves their files and signatures untouched. */
#include "client-c/src/engine/store/migrations.h"

static const char new_tables[] =
    /* See changes.h. `base` and `policy` are fixed with the key, so that a repeat is the same. */
    "CREATE TABLE changes (copy INTEGER PRIMARY KEY, key TEXT, base TEXT, policy INTEGER,"
    "  attempts INTEGER NOT NULL DEFAULT 0, keeps_both INTEGER NOT NULL DEFAULT 0,"
    "  sends_shared_files INTEGER NOT NULL DEFAULT 0, refusal TEXT,"
    "  omission INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE settled (choice INTEGER NOT NULL, side INTEGER NOT NULL,"
    "  PRIMARY KEY (choice, side));"
    /* For a large save that was refused: its code, and the room that the player had then. */
    "CREATE TABLE refused_uploads (copy INTEGER PRIMARY KEY, code TEXT NOT NULL,"
    "  at_ms INTEGER NOT NULL, file_bytes INTEGER NOT NULL, free_bytes INTEGER NOT NULL,"
    "  free_slots INTEGER NOT NULL);"
    /* Every run that this device knows to have died. */
    "CREATE TABLE deaths (slot INTEGER NOT NULL, playthrough TEXT NOT NULL,"
    "  PRIMARY KEY (slot, playthrough));"

    "ALTER TABLE slots ADD COLUMN head INTEGER;"
    "ALTER TABLE slots ADD COLUMN news INTEGER NOT NULL DEFAULT 1;"
    "ALTER TABLE slots ADD COLUMN conflicts INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE copies ADD COLUMN playthrough TEXT;"
    "ALTER TABLE copies ADD COLUMN played_at TEXT;"
    /* See struct moment. A copy from store 1 has only the wall clock to go by. */
    "ALTER TABLE copies ADD COLUMN monotonic_ms INTEGER NOT NULL DEFAULT 9000000000000000000;"
    "ALTER TABLE copies ADD COLUMN opening INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE copies RENAME COLUMN made_at TO made_ms;"
    "ALTER TABLE copies RENAME COLUMN base TO parent_rev;"
    "UPDATE copies SET made_ms = made_ms * 1000;";

/*
 * A slot's head was a row of the server's list, and is now a copy. A tombstone can be listed again.
 */
static const char heads[] =
    "UPDATE slots SET remote = NULL WHERE NOT json_valid(remote);"
    "INSERT INTO copies (slot, unsent, was_head, made_ms, deleted, rev, parent_rev, saved_at,"
    "    template_rev, device, build, label, meta, playtime, progress, permadeath, format, size)"
    "  SELECT id, 0, 1, 0, 0, remote ->> 'rev', remote ->> 'parent', remote ->> 'saved_at',"
    "    remote ->> 'template_rev', remote ->> 'device', remote ->> 'build', remote ->> 'label',"
    "    remote -> 'meta', nullif(remote -> 'playtime', 'null'), nullif(remote -> 'progress', "
    "'null'),"
    "    ifnull(remote ->> 'permadeath', 0), ifnull(remote ->> 'format', 0),"
    "    ifnull(remote ->> 'size', 0)"
    "  FROM slots s WHERE NOT remote ->> 'deleted'"
    "    AND NOT EXISTS (SELECT 1 FROM copies WHERE slot = s.id AND rev = remote ->> 'rev');"
    "UPDATE slots SET conflicts = ifnull(remote ->> 'conflicts', 0),"
    "  head = (SELECT max(id) FROM copies WHERE slot = slots.id AND rev = remote ->> 'rev');"
    "UPDATE accounts SET list_tag = NULL;";

/*
 * An unsent copy named what it follows by revs: `base`, `onto`, and in `resolves`, "REV " or "#ID "
 * for each side. Each of those becomes a copy, if it is not one.
 */
static const char links[] =
    "CREATE TEMP TABLE named AS"
    "  WITH RECURSIVE words (copy, slot, word, rest) AS ("
    "    SELECT id, slot, onto, ifnull(resolves, '') FROM copies WHERE unsent"
    "    UNION ALL SELECT copy, slot, substr(rest, 1, instr(rest, ' ') - 1),"
    "      substr(rest, instr(rest, ' ') + 1) FROM words WHERE instr(rest, ' '))"
    "  SELECT copy, slot, word, 1 AS is_side FROM words WHERE word NOT NULL"
    "  UNION SELECT id, slot, parent_rev, 0 FROM copies"
    "    WHERE rev IS NULL AND parent IS NULL AND parent_rev NOT NULL;"
    "INSERT INTO copies (slot, rev, unsent, was_head, made_ms, deleted, permadeath, format, size)"
    "  SELECT DISTINCT slot, word, 0, 0, 0, 0, 0, 0, 0 FROM named n WHERE word NOT LIKE '#%'"
    "    AND NOT EXISTS (SELECT 1 FROM copies WHERE slot = n.slot AND rev = word);"
    "UPDATE named SET word = iif(word LIKE '#%', CAST(substr(word, 2) AS INTEGER),"
    "  (SELECT id FROM copies WHERE slot = named.slot AND rev = word ORDER BY was_head DESC, id));"
    "INSERT OR IGNORE INTO settled SELECT copy, word FROM named WHERE is_side;"
    "UPDATE copies SET parent = word FROM named WHERE copy = id AND NOT is_side;"
    "DROP TABLE named;"
    "INSERT OR IGNORE INTO settled SELECT id, parent FROM copies WHERE unsent AND resolves NOT "
    "NULL;"

    "INSERT INTO changes (copy, key, base, attempts, keeps_both, sends_shared_files, refusal)"
    "  SELECT id, key, coalesce(onto, parent_rev), attempts, caution & 1, caution & 2 > 0, refusal"
    "  FROM copies WHERE unsent;"

    /* What continues a save, or deletes it, is of its playthrough. The server says the rest. */
    "UPDATE copies SET playthrough = '?' || id;"
    "WITH RECURSIVE line (id, first) AS ("
    "    SELECT id, id FROM copies WHERE NOT deleted AND (rev NOT NULL OR resolves NOT NULL"
    "      OR parent IS NULL OR parent IN (SELECT id FROM copies WHERE deleted))"
    "    UNION SELECT c.id, first FROM line JOIN copies p USING (id) JOIN copies c"
    "      ON c.slot = p.slot AND c.parent = p.id"
    "      WHERE c.rev IS NULL AND c.resolves IS NULL AND NOT p.deleted)"
    "  UPDATE copies SET playthrough = '?' || first FROM line WHERE line.id = copies.id;"
    /* A choice is of the playthrough that it chose, and has that side's signature. */
    "WITH chosen AS MATERIALIZED (SELECT '?' || c.id AS old, side.playthrough AS new,"
    "    max(side.id = c.parent) FROM copies c JOIN settled s ON s.choice = c.id"
    "    JOIN copies side ON side.id = s.side AND side.signature = c.signature"
    "    WHERE NOT c.deleted GROUP BY c.id)"
    "  UPDATE copies SET playthrough = new FROM chosen WHERE playthrough = old;"

    /* The deaths that waited, and those that the server took, of a run that is still known here. */
    "INSERT OR IGNORE INTO deaths SELECT slot, playthrough FROM copies"
    "    WHERE deleted AND permadeath AND unsent AND resolves IS NULL"
    "  UNION SELECT run.slot, run.playthrough FROM copies death JOIN copies run"
    "      ON run.slot = death.slot AND run.rev = death.parent_rev"
    "    WHERE death.deleted AND death.permadeath AND death.rev NOT NULL AND run.permadeath;"
    "UPDATE copies SET side = CASE side WHEN 0 THEN 0 WHEN 1 THEN 1 ELSE side - 1 END;";

static const char old_columns[] = "DROP INDEX copies_unsent;"
                                  "ALTER TABLE copies DROP COLUMN unsent;"
                                  "ALTER TABLE copies DROP COLUMN onto;"
                                  "ALTER TABLE copies DROP COLUMN resolves;"
                                  "ALTER TABLE copies DROP COLUMN key;"
                                  "ALTER TABLE copies DROP COLUMN caution;"
                                  "ALTER TABLE copies DROP COLUMN attempts;"
                                  "ALTER TABLE copies DROP COLUMN refusal;"
                                  "ALTER TABLE slots DROP COLUMN remote;"
                                  "DROP INDEX slots_to_examine;"
                                  "ALTER TABLE slots DROP COLUMN examined;";

void saveslot_migrate_saves(struct task *task)
{
    saveslot_db_script(task, new_tables);
    saveslot_db_script(task, heads);
    saveslot_db_script(task, links);
    saveslot_db_script(task, old_columns);
}
