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

-- Cold content goes back into the tables.
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_temp.cold_frames) THEN
        UPDATE saveslot.contents c SET frame = f.frame FROM pg_temp.cold_frames f
        WHERE length(c.frame) = 60 AND c.frame = f.reference;
        UPDATE saveslot.pieces p SET frame = f.frame FROM pg_temp.cold_frames f
        WHERE length(p.frame) = 60 AND p.frame = f.reference;
        IF EXISTS (SELECT FROM (SELECT frame FROM saveslot.contents UNION ALL SELECT frame FROM saveslot.pieces) stored
                   WHERE length(frame) = 60 AND substr(frame, 1, 4) = 'COLD') THEN
            RAISE 'this backup is damaged: it lacks some of its cold content';
        END IF;
        DELETE FROM saveslot.cold_owners;
    END IF;
END $$;
COMMIT;
