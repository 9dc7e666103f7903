-- What psql runs after a backup's statements: it commits, if this server can use what they made.
CREATE PROCEDURE pg_temp.refuse_unusable(p_known integer) LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('saveslot.schema_version') IS NULL THEN
        RAISE 'this is not a backup of saveslot';
    ELSIF (SELECT max(version) FROM saveslot.schema_version) > p_known THEN
        RAISE 'this backup is from a newer saveslotd: upgrade, then restore it';
    END IF;
END $$;

CALL pg_temp.refuse_unusable(:known_schema);
COMMIT;
