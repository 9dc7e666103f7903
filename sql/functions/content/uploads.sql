-- Resumable (tus) uploads. The bytes wait in upload_chunks until the request that brings the last
-- of them stages the content. So an upload never looks complete while its content is missing.

CREATE FUNCTION unfinished_upload_bytes(p_owner uuid) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(length), 0)::bigint FROM uploads
    WHERE owner_id = p_owner AND NOT finished AND expires_at > now()
$$;

CREATE FUNCTION upload_find(p_owner uuid, p_upload uuid) RETURNS upload_state
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_state upload_state;
BEGIN
    SELECT NULL, owner_id, id, length, received, finished, encoding, sha256,
           to_char(expires_at, 'Dy, DD Mon YYYY HH24:MI:SS "GMT"'), metadata
    INTO v_state FROM uploads
    WHERE owner_id = p_owner AND id = p_upload AND length IS NOT NULL AND expires_at > now();
    IF NOT FOUND THEN
        PERFORM refuse('upload_not_found',
                       'No such upload: it expired, or a write used it. Start a new one.');
    END IF;
    RETURN v_state;
END $$;

CREATE FUNCTION upload_refused(p_problem text) RETURNS upload_state
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_problem, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)::upload_state
$$;

CREATE FUNCTION upload_create(p_credential credential, p_length bigint, p_encoding text,
                              p_sha256 bytea, p_metadata bytea) RETURNS upload_state
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_game games;
    v_id uuid := gen_random_uuid();
BEGIN
    v_me := authenticate_writer(p_credential);
    v_game := game_of(v_me.owner_id);
    IF p_length > v_game.limits_file_bytes AND p_encoding = 'identity' THEN
        PERFORM refuse_large_file(v_game.limits_file_bytes);
    ELSIF p_length > v_game.limits_upload_bytes - unfinished_upload_bytes(v_me.owner_id)
          OR (SELECT count(*) FROM uploads WHERE owner_id = v_me.owner_id AND NOT finished) >= 1000 THEN
        PERFORM refuse('quota_exceeded', format('A player may have 1000 unfinished uploads, of %s '
            'bytes in all. Finish or delete some.', v_game.limits_upload_bytes));
    END IF;
    INSERT INTO uploads (owner_id, id, length, encoding, sha256, metadata, expires_at)
    VALUES (v_me.owner_id, v_id, p_length, p_encoding, p_sha256, p_metadata, now() + interval '24 hours');
    RETURN upload_find(v_me.owner_id, v_id);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN upload_refused((write_refused(v_me, NULL, SQLERRM)).problem);
END $$;

-- With p_offset, also checks that the upload stands there.
CREATE FUNCTION upload_get(p_credential credential, p_upload uuid, p_offset bigint)
RETURNS upload_state
LANGUAGE plpgsql AS $$
BEGIN
    RETURN upload_at((authenticate(p_credential)).owner_id, p_upload, p_offset);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN upload_refused(SQLERRM);
END $$;

CREATE FUNCTION upload_at(p_owner uuid, p_upload uuid, p_offset bigint) RETURNS upload_state
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_state upload_state := upload_find(p_owner, p_upload);
BEGIN
    IF v_state.received <> p_offset THEN
        PERFORM refuse('offset_mismatch', format(
            'The upload stands at byte %s, not %s. Continue from there.', v_state.received, p_offset));
    END IF;
    RETURN v_state;
END $$;

CREATE FUNCTION upload_append(p_owner uuid, p_upload uuid, p_offset bigint, p_bytes bytea)
RETURNS upload_state
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_vault(p_owner);
    PERFORM upload_at(p_owner, p_upload, p_offset);
    INSERT INTO upload_chunks VALUES (p_owner, p_upload, p_offset, p_bytes);
    UPDATE uploads SET received = received + length(p_bytes), expires_at = now() + interval '24 hours'
    WHERE owner_id = p_owner AND id = p_upload;
    RETURN upload_find(p_owner, p_upload);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN upload_refused(SQLERRM);
END $$;

CREATE FUNCTION upload_bytes(p_owner uuid, p_upload uuid, p_before bigint) RETURNS SETOF bytea
LANGUAGE sql STABLE AS $$
    SELECT bytes FROM upload_chunks
    WHERE owner_id = p_owner AND upload_id = p_upload AND start < p_before ORDER BY start
$$;

-- Deletes an upload's chunks. If that would take long, they move to an expired upload of their own,
-- which expire_upload() deletes in steps.
CREATE FUNCTION upload_discard_chunks(p_owner uuid, p_upload uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_expired uuid;
BEGIN
    INSERT INTO uploads (owner_id, id, length, received, expires_at)
    SELECT owner_id, gen_random_uuid(), received, received, now() - interval '1 hour' FROM uploads
    WHERE owner_id = p_owner AND id = p_upload AND NOT finished AND received / 1024 > step_limit()
    RETURNING id INTO v_expired;
    IF FOUND THEN
        UPDATE upload_chunks SET upload_id = v_expired WHERE owner_id = p_owner AND upload_id = p_upload;
    ELSE
        DELETE FROM upload_chunks WHERE owner_id = p_owner AND upload_id = p_upload;
    END IF;
END $$;

-- The content is staged; the upload now holds it. It counts against the quota, beside the heads,
-- which no write can displace; history gives way only to the write that names it.
CREATE FUNCTION upload_finish(p_owner uuid, p_upload uuid, p_sha256 bytea) RETURNS upload_state
LANGUAGE plpgsql AS $$
DECLARE
    v_quota bigint := (game_of(p_owner)).limits_stored_bytes;
    v_charge bigint;
    v_vault vaults;
BEGIN
    PERFORM lock_vault(p_owner);
    IF (upload_find(p_owner, p_upload)).finished THEN
        RETURN upload_find(p_owner, p_upload);
    END IF;
    PERFORM content_sizes(p_owner, ARRAY[p_sha256], NULL);
    INSERT INTO upload_holds VALUES (p_owner, p_upload, p_sha256);
    -- The rows count too, which bounds how many there can be.
    UPDATE contents SET holds = holds + 1 WHERE owner_id = p_owner AND sha256 = p_sha256
    RETURNING 256 + charge + coalesce(length((upload_find(p_owner, p_upload)).metadata), 0) INTO v_charge;
    PERFORM upload_discard_chunks(p_owner, p_upload);
    UPDATE uploads SET received = length, finished = true, charge = v_charge, sha256 = p_sha256,
                       expires_at = now() + interval '24 hours'
    WHERE owner_id = p_owner AND id = p_upload;

    UPDATE vaults SET uploaded_bytes = uploaded_bytes + v_charge WHERE id = p_owner
    RETURNING * INTO v_vault;
    IF v_vault.uploaded_bytes + v_vault.used_bytes > v_quota THEN
        PERFORM refuse_quota(v_quota) FROM contents
        WHERE ctid = ANY (content_rows(p_owner, ARRAY(
            SELECT head_hashes(p_owner) EXCEPT SELECT sha256 FROM uploads WHERE owner_id = p_owner AND finished)))
        HAVING v_vault.uploaded_bytes + coalesce(sum(charge), 0) > v_quota;
    END IF;
    RETURN upload_find(p_owner, p_upload);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN upload_refused(SQLERRM);
END $$;

CREATE FUNCTION upload_delete(p_credential credential, p_upload uuid) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate_writer(p_credential);
    PERFORM upload_discard_chunks(v_me.owner_id, (upload_find(v_me.owner_id, p_upload)).id);
    PERFORM upload_drop(v_me.owner_id, p_upload);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
