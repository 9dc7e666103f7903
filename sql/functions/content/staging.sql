-- Large content goes in ahead of the write that names it, a transaction at a time, under a lease.
-- The server has checked the token already (write_admit).

-- Takes or renews a lease. If the server dies, the lease runs out and its content is collected.
-- Between the steps of a merge, a delta and its base may have different owners, so nothing is staged then.
CREATE FUNCTION lease_renew(p_owner uuid, p_lease uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_vault(p_owner);
    PERFORM refuse_while_merging(p_owner);
    INSERT INTO uploads AS u (owner_id, id, expires_at)
    SELECT id, p_lease, now() + interval '10 minutes' FROM vaults WHERE id = p_owner AND NOT is_being_emptied(id)
    ON CONFLICT (owner_id, id) DO UPDATE SET expires_at = greatest(u.expires_at, excluded.expires_at);
    IF NOT FOUND THEN
        PERFORM refuse_token();
    END IF;
END $$;

-- Holds content under a lease. Content of one piece comes with its frame; for longer content,
-- `is_complete` says whether the owner has it already, and piece_stage() brings it if not.
CREATE FUNCTION content_stage(p_owner uuid, p_lease uuid, p_hashes bytea[], p_sizes bigint[],
                              p_frames bytea[], OUT problem text, OUT is_complete boolean)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lease_renew(p_owner, p_lease);
    FOR i IN 1 .. cardinality(p_hashes) LOOP
        INSERT INTO upload_holds VALUES (p_owner, p_lease, p_hashes[i]) ON CONFLICT DO NOTHING;
        INSERT INTO contents AS c (owner_id, sha256, size, charge, refs, holds, frame)
        VALUES (p_owner, p_hashes[i], p_sizes[i], length(p_frames[i]), 0, 1, p_frames[i])
        ON CONFLICT (owner_id, sha256) DO UPDATE SET holds = c.holds + FOUND::integer
        RETURNING charge IS NOT NULL AND NOT is_damaged(c) INTO is_complete;
        PERFORM content_refresh(p_owner, p_hashes[i], p_frames[i]) WHERE p_frames[i] IS NOT NULL;
    END LOOP;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- Two requests may stage the same content at once: their pieces hold the same bytes. Pieces come in
-- order, and content is complete only once all are counted. So most commits need not wait for the
-- disk, and every fourth does only to keep short the log that others' commits must wait for.
-- Content that is sent again stays readable: a piece replaces its like, or waits beside a delta.
CREATE FUNCTION piece_stage(p_owner uuid, p_lease uuid, p_sha256 bytea, p_number integer,
                            p_frame bytea) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_pieces integer;
    v_is_new boolean;
    v_charge bigint;
BEGIN
    PERFORM lease_renew(p_owner, p_lease);
    SELECT (size + piece_bytes() - 1) / piece_bytes(), charge IS NULL INTO v_pieces, v_is_new FROM contents
    WHERE owner_id = p_owner AND sha256 = p_sha256;
    IF FOUND THEN
        INSERT INTO pieces VALUES (p_owner, p_sha256, p_number, p_frame)
        ON CONFLICT (owner_id, sha256, number) DO UPDATE SET frame = excluded.frame;
    END IF;
    IF v_is_new AND p_number < v_pieces - 1 AND p_number % 4 < 3 THEN
        PERFORM set_config('synchronous_commit', 'off', true);
    ELSIF p_number = v_pieces - 1 THEN
        SELECT sum(length(frame)) INTO v_charge FROM pieces
        WHERE owner_id = p_owner AND sha256 = p_sha256 HAVING count(*) = v_pieces;
        IF v_charge IS NULL THEN
            RAISE 'staged pieces were lost as the database restarted' USING ERRCODE = 'transaction_rollback';
        END IF;
        UPDATE contents SET charge = coalesce(charge, v_charge)
        WHERE owner_id = p_owner AND sha256 = p_sha256;
        PERFORM content_refresh(p_owner, p_sha256, NULL);
    END IF;
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Ends a lease or a tus upload. Its content goes too, unless something else needs it.
CREATE FUNCTION upload_drop(p_owner uuid, p_upload uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_held bytea[];
BEGIN
    PERFORM lock_vault(p_owner);
    WITH held AS (
        DELETE FROM upload_holds WHERE owner_id = p_owner AND upload_id = p_upload RETURNING sha256)
    SELECT array_agg(sha256) INTO v_held FROM held;
    PERFORM content_unhold(p_owner, v_held);
    -- A delta that was being sent again has pieces, if that failed.
    DELETE FROM pieces WHERE owner_id = p_owner AND sha256 = ANY (ARRAY(
        SELECT sha256 FROM contents
        WHERE ctid = ANY (content_rows(p_owner, v_held)) AND base IS NOT NULL AND holds = 0));
    WITH gone AS (DELETE FROM uploads WHERE owner_id = p_owner AND id = p_upload RETURNING charge)
    UPDATE vaults SET uploaded_bytes = uploaded_bytes - charge FROM gone
    WHERE id = p_owner AND charge > 0;
END $$;
