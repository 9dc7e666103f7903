-- Which database is the live one. Each has a random claim, and draws a new one when it finds that it
-- has been restored, copied or promoted. The continuous backup and the cold bucket each record the
-- claim of the database that writes to them, and no other may until the operator runs `go-live`.

-- A restore changes the table's oid, and a recovery or a promotion the timeline. The setting is the
-- inode of the private PostgreSQL's folder, which changes when that is copied.
CREATE FUNCTION database_home() RETURNS text
LANGUAGE sql AS $$
    SELECT concat_ws('/', (pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
                     (SELECT oid FROM pg_database WHERE datname = current_database()), 'live'::regclass::oid,
                     current_setting('saveslot.folder', true))
$$;

-- p_use is shipping or cold. A takeover lapses, so that a database which was once declared live can't
-- later take a destination from its successor.
CREATE FUNCTION live_claim(p_use text, OUT claim text, OUT may_take_over boolean)
LANGUAGE sql AS $$
    UPDATE live SET claim = gen_random_uuid(), home = database_home(), takeovers = '{}'
    WHERE home IS DISTINCT FROM database_home();
    SELECT claim::text, p_use = ANY (takeovers) AND declared_at > now() - interval '1 day' FROM live;
$$;

CREATE FUNCTION live_took_over(p_use text, p_claim text) RETURNS void
LANGUAGE sql AS $$ UPDATE live SET takeovers = array_remove(takeovers, p_use) WHERE claim::text = p_claim $$;

CREATE FUNCTION live_declare() RETURNS void
LANGUAGE sql AS $$
    UPDATE live SET claim = gen_random_uuid(), home = database_home(), takeovers = '{shipping,cold}',
                    declared_at = now();
    UPDATE cold_state SET is_paused = false;
$$;

-- For `upgrade-postgresql`, whose copy replaces the original.
CREATE FUNCTION live_keep_claim() RETURNS void
LANGUAGE sql AS $$ UPDATE live SET home = database_home() $$;
