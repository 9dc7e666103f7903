-- What psql runs before a backup's statements: it clears away a saveslot that holds no data.
-- PostgreSQL 17 added this setting.
SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'transaction_timeout';
BEGIN;
SET client_min_messages = error;

-- A server that was merely started leaves an untouched game `default` and its own admin token.
CREATE PROCEDURE pg_temp.refuse_data() LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('saveslot.players') IS NULL THEN
        RETURN;
    ELSIF EXISTS (SELECT FROM saveslot.players) OR EXISTS (SELECT FROM saveslot.versions)
       OR EXISTS (SELECT FROM saveslot.game_documents WHERE game <> 'default' OR document::text <> '{}')
       OR EXISTS (SELECT FROM saveslot.operator_keys WHERE name NOT IN ('first start', 'configured'))
    THEN
        RAISE 'this database already holds data: restore into an empty one, or a new --data folder';
    END IF;
END $$;

CALL pg_temp.refuse_data();

-- Running servers lose their connections, and their next ones wait for this lock.
SELECT pg_advisory_xact_lock(hashtext('saveslot'), 0);
SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
WHERE datname = current_database() AND application_name LIKE 'saveslot\_code\_%';
-- One of them may have stored something since the first look.
CALL pg_temp.refuse_data();

SELECT format('DROP SCHEMA %I CASCADE', nspname) FROM pg_namespace
WHERE nspname = 'saveslot' OR nspname LIKE 'saveslot\_code\_%' \gexec
CREATE SCHEMA saveslot;

-- For the cold content, if the backup has that.
CREATE TEMPORARY TABLE cold_frames (reference bytea PRIMARY KEY, frame bytea NOT NULL);
ALTER TABLE cold_frames ALTER frame SET STORAGE EXTERNAL;
