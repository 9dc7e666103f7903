-- Cold content. A frame that has moved to the bucket leaves a reference in its place, in `contents` or
-- `pieces`, so the other rules about content treat both alike. server/bucket/cold.h has the format.
--
-- Two rules keep it safe. A reference replaces only the very frame that was verified in the bucket. And
-- an object is deleted only after `cold_owners` has had no row for it in --cold-keep daily rounds, each
-- of which recounts that table from the references themselves.

CREATE FUNCTION is_cold(p_frame bytea) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT length(p_frame) = 60 AND substr(p_frame, 1, 4) = 'COLD' $$;

CREATE FUNCTION reference_object(p_reference bytea) RETURNS bytea
LANGUAGE sql IMMUTABLE AS 'SELECT substr(p_reference, 5, 16)';

CREATE FUNCTION reference_bytes(p_reference bytea) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT ('x' || encode(substr(p_reference, 25, 4), 'hex'))::bit(32)::integer $$;

-- Wherever the frame is. In the bucket it has a tag of 16 bytes.
CREATE FUNCTION frame_bytes(p_frame bytea) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN is_cold(p_frame) THEN reference_bytes(p_frame) - 16 ELSE length(p_frame) END
$$;

-- The frame in `contents` has the number -1. `written_by` changes whenever the row does.
CREATE FUNCTION stored_frames(p_owner uuid) RETURNS TABLE (sha256 bytea, number integer, frame bytea, written_by xid)
LANGUAGE sql STABLE AS $$
    SELECT sha256, -1, frame, xmin FROM contents WHERE owner_id = p_owner AND frame IS NOT NULL
    UNION ALL SELECT sha256, number, frame, xmin FROM pieces WHERE owner_id = p_owner
$$;

-- What belongs in PostgreSQL: the versions of the last p_days, the heads of a player who has been here in
-- that time, uploads, and the bases of all those.
CREATE FUNCTION hot_hashes(p_owner uuid, p_days integer) RETURNS SETOF bytea
LANGUAGE sql STABLE AS $$
    WITH recent AS (
        SELECT hashes, pages FROM versions WHERE owner_id = p_owner AND saved_at > now() - p_days * interval '1 day'),
    named (hash) AS (
        SELECT unnest(hashes) FROM recent
        UNION SELECT hash FROM page_files(p_owner, ARRAY(SELECT DISTINCT unnest(pages) FROM recent))
        UNION SELECT head_hashes(p_owner) WHERE EXISTS (SELECT FROM recent) OR EXISTS (
            SELECT FROM tokens WHERE player_id = p_owner AND last_seen > now() - p_days * interval '1 day')
        UNION SELECT sha256 FROM upload_holds WHERE owner_id = p_owner)
    SELECT hash FROM named WHERE hash IS NOT NULL
    UNION ALL SELECT base FROM named, LATERAL (
        SELECT base FROM contents WHERE owner_id = p_owner AND sha256 = hash AND base IS NOT NULL OFFSET 0) delta
$$;

-- Moving out.

-- A game's templates stay, since content_copy() gives their frames to other owners. So do frames that are
-- little longer than a reference.
CREATE FUNCTION cold_to_move(p_owner uuid, p_days integer) RETURNS TABLE (sha256 bytea, number integer, bytes integer)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH moving AS (
        SELECT c.sha256 FROM contents c WHERE owner_id = p_owner AND charge IS NOT NULL AND NOT damaged
        EXCEPT SELECT hot_hashes(p_owner, p_days))
    SELECT f.sha256, f.number, length(f.frame)
    FROM moving, LATERAL (SELECT * FROM stored_frames(p_owner) s WHERE s.sha256 = moving.sha256 OFFSET 0) f
    WHERE length(f.frame) >= 128 AND EXISTS (SELECT FROM players WHERE id = p_owner) ORDER BY 1, 2;
END $$;

CREATE FUNCTION cold_read(p_owner uuid, p_hashes bytea[], p_numbers integer[])
RETURNS TABLE (sha256 bytea, number integer, frame bytea, written_by bigint)
LANGUAGE sql STABLE AS $$
    SELECT sha256, number, frame, written_by::text::bigint FROM unnest(p_hashes, p_numbers) wanted (hash, n), LATERAL (
        SELECT * FROM stored_frames(p_owner) WHERE sha256 = hash AND number = n AND NOT is_cold(frame) OFFSET 0) f
$$;

-- Swapping a frame and its reference changes nothing that a player sees, so a crash may undo it.
CREATE FUNCTION frame_replace(p_owner uuid, p_sha256 bytea, p_number integer, p_frame bytea) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    IF p_number < 0 THEN
        UPDATE contents SET frame = p_frame WHERE owner_id = p_owner AND sha256 = p_sha256;
    ELSE
        UPDATE pieces SET frame = p_frame WHERE owner_id = p_owner AND sha256 = p_sha256 AND number = p_number;
    END IF;
END $$;

CREATE FUNCTION cold_object_add(p_object bytea, p_bytes bigint) RETURNS void
LANGUAGE sql AS $$
    UPDATE cold_state SET bytes = bytes + p_bytes;
    INSERT INTO cold_objects SELECT p_object, p_bytes, day FROM cold_state
    ON CONFLICT (id) DO UPDATE SET bytes = p_bytes, unnamed_day = NULL;
$$;

-- The object has been verified in the bucket. A row that has changed since cold_read() is left as it is.
CREATE FUNCTION cold_let_go(p_owner uuid, p_hashes bytea[], p_numbers integer[], p_written_by bigint[],
                            p_references bytea[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_bytes bigint := 0;
BEGIN
    PERFORM lock_vault(p_owner);
    PERFORM FROM cold_state WHERE NOT is_paused FOR SHARE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    FOR i IN 1 .. cardinality(p_hashes) LOOP
        PERFORM frame_replace(p_owner, sha256, number, p_references[i]) FROM stored_frames(p_owner)
        WHERE sha256 = p_hashes[i] AND number = p_numbers[i] AND written_by::text::bigint = p_written_by[i];
        v_bytes := v_bytes + FOUND::integer * reference_bytes(p_references[i]);
    END LOOP;
    INSERT INTO cold_owners AS o SELECT p_owner, reference_object(p_references[1]), v_bytes WHERE v_bytes > 0
    ON CONFLICT (owner_id, object) DO UPDATE SET bytes = o.bytes + v_bytes;
END $$;

-- Bringing back.

-- What is hot again, and what is left in sparse objects. With a null p_days, everything.
CREATE FUNCTION cold_to_bring_back(p_owner uuid, p_days integer)
RETURNS TABLE (sha256 bytea, number integer, reference bytea)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_days IS NULL OR EXISTS (SELECT FROM cold_owners WHERE owner_id = p_owner) THEN
        RETURN QUERY
        SELECT f.sha256, f.number, f.frame FROM stored_frames(p_owner) f
        WHERE is_cold(f.frame) AND (p_days IS NULL OR f.sha256 IN (SELECT hot_hashes(p_owner, p_days))
                                    OR (SELECT is_sparse FROM cold_objects WHERE id = reference_object(f.frame)))
        ORDER BY f.frame;
    END IF;
END $$;

CREATE FUNCTION cold_bring_back(p_owner uuid, p_sha256 bytea, p_number integer, p_reference bytea, p_frame bytea)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_vault(p_owner);
    PERFORM frame_replace(p_owner, sha256, number, p_frame) FROM stored_frames(p_owner)
    WHERE sha256 = p_sha256 AND number = p_number AND frame = p_reference;
END $$;

-- Returns the bytes that are cold. If those fit, then once this has committed, nothing more moves out until
-- `go-live`.
CREATE FUNCTION cold_pause(p_room bigint) RETURNS bigint
LANGUAGE sql AS $$
    UPDATE cold_state SET is_paused = true WHERE (SELECT coalesce(sum(bytes), 0) FROM cold_owners) <= p_room;
    SELECT coalesce(sum(bytes), 0)::bigint FROM cold_owners;
$$;

-- Who names which object.

CREATE FUNCTION referenced_objects(p_owner uuid) RETURNS TABLE (object bytea, bytes bigint)
LANGUAGE sql STABLE AS $$
    SELECT reference_object(frame), sum(reference_bytes(frame)) FROM stored_frames(p_owner) WHERE is_cold(frame) GROUP BY 1
$$;

CREATE FUNCTION cold_recount(p_owner uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_vault(p_owner);
    WITH found AS (SELECT * FROM referenced_objects(p_owner)),
    unnamed AS (DELETE FROM cold_owners WHERE owner_id = p_owner AND object NOT IN (SELECT object FROM found))
    INSERT INTO cold_owners
    SELECT p_owner, * FROM (TABLE found EXCEPT SELECT object, bytes FROM cold_owners WHERE owner_id = p_owner) changed
    WHERE EXISTS (SELECT FROM vaults WHERE id = p_owner)
    ON CONFLICT (owner_id, object) DO UPDATE SET bytes = excluded.bytes;
END $$;

-- In any transaction that gives one owner's content to another. The next recount corrects the bytes.
CREATE FUNCTION cold_merge(p_from uuid, p_to uuid) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO cold_owners SELECT p_to, object, bytes FROM cold_owners WHERE owner_id = p_from ON CONFLICT DO NOTHING
$$;

CREATE FUNCTION has_cold_content(p_credential credential, OUT problem text, OUT has_any boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v_owner uuid;
BEGIN
    v_owner := (authenticate_despite_ban(p_credential, false)).owner_id;
    has_any := EXISTS (SELECT FROM cold_owners WHERE owner_id = v_owner);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- The daily round.

-- `named_object` is any one that the bucket must have.
CREATE FUNCTION cold_begin(OUT folder bytea, OUT has_folder boolean, OUT is_paused boolean, OUT is_due boolean,
                           OUT last_owner uuid, OUT named_object bytea)
LANGUAGE sql AS $$
    INSERT INTO cold_state (folder) VALUES (substr(uuid_send(gen_random_uuid()), 1, 6)) ON CONFLICT DO NOTHING;
    SELECT folder, has_folder, is_paused,
           last_owner IS NOT NULL OR (day_began_at BETWEEN now() - interval '1 day' AND now()) IS NOT TRUE,
           last_owner, (SELECT object FROM cold_owners ORDER BY object LIMIT 1)
    FROM cold_state;
$$;

-- Another server, or `maintain` at a shell, may have a shorter setting.
CREATE FUNCTION cold_keep_for(p_days integer) RETURNS void
LANGUAGE sql AS $$ UPDATE cold_state SET keep_days = p_days WHERE keep_days < p_days $$;

CREATE FUNCTION cold_folder_seen() RETURNS void
LANGUAGE sql AS $$ UPDATE cold_state SET has_folder = true $$;

-- Of several servers, the one that gets this runs the rounds, until its connection ends. Two rounds at
-- once would be safe, but wasteful.
CREATE FUNCTION cold_try_lock() RETURNS boolean
LANGUAGE sql AS $$ SELECT pg_try_advisory_lock(hashtext('saveslot'), hashtext('cold')) $$;

CREATE FUNCTION cold_next_owner(p_after uuid) RETURNS uuid
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN least((SELECT owner_id FROM contents WHERE owner_id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM cold_owners WHERE owner_id > p_after ORDER BY 1 LIMIT 1));
END $$;

CREATE FUNCTION cold_note_progress(p_last_owner uuid) RETURNS void
LANGUAGE sql AS $$ UPDATE cold_state SET last_owner = p_last_owner $$;

-- An object that the database doesn't know was left by a mover that died, or made after the moment that the
-- database was restored to.
CREATE FUNCTION cold_object_found(p_object bytea) RETURNS void
LANGUAGE sql AS $$ INSERT INTO cold_objects SELECT p_object, 0, day FROM cold_state ON CONFLICT DO NOTHING $$;

-- Days are counted, not read from the clock. Old backups don't expire while the server is off or new ones
-- fail, so such days don't count, and a clock that jumps ahead counts as one.
--
-- An object is rewritten once half of it is dead, and after 90 days if any of it is.
CREATE FUNCTION cold_count_day() RETURNS void
LANGUAGE plpgsql SET enable_seqscan = on AS $$
DECLARE
    v_day integer;
    v_counts boolean := (backup_status()).log_shipping <> 'failing' AND NOT EXISTS (
        SELECT FROM backups WHERE kind = 'failed nightly' AND seconds_since(made_at) < 24 * 3600);
BEGIN
    UPDATE cold_state
    SET day = day + CASE WHEN day_began_at < now() AND v_counts THEN 1 ELSE 0 END, day_began_at = now(),
        keep_days = keep_days - 1
    WHERE (day_began_at BETWEEN now() - interval '1 day' AND now()) IS NOT TRUE;
    v_day := (SELECT day FROM cold_state);
    UPDATE cold_objects o SET unnamed_day = next.unnamed_day, is_sparse = next.is_sparse
    FROM (SELECT id, CASE WHEN named IS NULL THEN coalesce(unnamed_day, v_day) END AS unnamed_day,
                 (named < bytes / 2 OR named < bytes AND made_day <= v_day - 90) IS TRUE AS is_sparse
          FROM cold_objects, LATERAL (SELECT sum(bytes) AS named FROM cold_owners WHERE object = id) owners) next
    WHERE o.id = next.id AND (o.unnamed_day, o.is_sparse) IS DISTINCT FROM (next.unnamed_day, next.is_sparse);
    -- Until the deleting is done too, the round is unfinished.
    UPDATE cold_state SET last_owner = 'ffffffff-ffff-ffff-ffff-ffffffffffff';
END $$;

CREATE FUNCTION cold_next_expired(p_after bytea, p_keep_days integer) RETURNS bytea
LANGUAGE sql STABLE AS $$
    SELECT id FROM cold_objects
    WHERE id > p_after AND unnamed_day < (SELECT day - greatest(keep_days, p_keep_days) FROM cold_state)
      AND NOT EXISTS (SELECT FROM cold_owners WHERE object = id)
    ORDER BY id LIMIT 1
$$;

CREATE FUNCTION cold_object_deleted(p_object bytea) RETURNS void
LANGUAGE sql AS $$ DELETE FROM cold_objects WHERE id = p_object $$;

CREATE FUNCTION cold_end_round() RETURNS void
LANGUAGE sql SET enable_seqscan = on AS $$
    UPDATE cold_state SET last_owner = NULL, bytes = (SELECT coalesce(sum(bytes), 0) FROM cold_objects)
$$;

CREATE FUNCTION cold_status(OUT bytes bigint, OUT is_needed boolean)
LANGUAGE sql STABLE AS $$
    SELECT (SELECT bytes FROM cold_state), (SELECT object FROM cold_owners ORDER BY object LIMIT 1) IS NOT NULL
$$;
