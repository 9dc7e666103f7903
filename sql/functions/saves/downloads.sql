-- Where a version's bytes are. The server then reads them with content_frames().

CREATE FUNCTION refuse_no_file(p_path text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('file_not_found', format('This version has no file "%s".', p_path))
$$;

-- One file; with no path, the file `save` or the only file. With p_with_frame, whole content of
-- one piece comes along, which makes a small load a single call.
CREATE FUNCTION file_locate(p_credential credential, p_slot text, p_ref text, p_path text,
                            p_with_frame boolean, OUT problem text, OUT rev text, OUT format integer,
                            OUT template_rev text, OUT owner_id uuid, OUT sha256 bytea,
                            OUT size bigint, OUT charge bigint, OUT inline_frame bytea)
LANGUAGE plpgsql AS $$
DECLARE
    v_version versions;
    v_index integer;
    v_template_owner uuid;
BEGIN
    v_version := version_find(authenticate(p_credential), p_slot, p_ref);
    IF v_version.pages IS NOT NULL THEN
        v_version.hashes := ARRAY[page_file_hash(v_version.owner_id, v_version.pages, coalesce(p_path, 'save'))];
        v_index := CASE WHEN v_version.hashes[1] IS NOT NULL THEN 1 END;
    ELSE
        v_index := array_position(v_version.paths, coalesce(p_path, 'save'));
    END IF;
    IF v_index IS NULL THEN
        IF p_path IS NOT NULL THEN
            PERFORM refuse_no_file(p_path);
        ELSIF cardinality(v_version.paths) <> 1 THEN
            PERFORM refuse('multiple_files', 'This save has several files and none is named '
                '"save". Get each from /v1/slots/{slot}/versions/head/files/{path}.');
        END IF;
        v_index := 1;
    END IF;
    IF v_version.template IS NOT NULL THEN
        SELECT l.template_rev, CASE WHEN v_version.shared[v_index] THEN l.owner_id END, l.hashes
        INTO template_rev, v_template_owner, v_version.hashes FROM links_follow(v_version) l;
    END IF;

    SELECT v_version.rev, v_version.format, c.owner_id, c.sha256, c.size, c.charge,
           CASE WHEN p_with_frame AND c.base IS NULL AND NOT c.damaged THEN c.frame END
    INTO rev, format, owner_id, sha256, size, charge, inline_frame FROM contents c
    WHERE c.owner_id = coalesce(v_template_owner, v_version.owner_id)
      AND c.sha256 = v_version.hashes[v_index];
    IF NOT FOUND THEN
        PERFORM refuse_moved();
    END IF;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- The usual load, for a batch: a head's own file, stored whole in one piece.
CREATE FUNCTION file_locate_batch(p_players uuid[], p_secret_hashes bytea[], p_slots text[], p_paths text[])
RETURNS TABLE (number integer, rev text, format integer, sha256 bytea, size bigint, inline_frame bytea)
LANGUAGE sql STABLE AS $$
    SELECT number, rev, format, sha256, size, frame
    FROM fresh_callers(p_players, p_secret_hashes) me,
         LATERAL (SELECT rev, format, hashes[array_position(paths, coalesce(p_paths[number], 'save'))] AS hash
                  FROM versions
                  WHERE owner_id = me.owner_id AND slot = p_slots[number] AND template IS NULL AND version = (
                      SELECT head FROM slots WHERE owner_id = me.owner_id AND name = p_slots[number])
                  OFFSET 0) head,
         LATERAL (SELECT sha256, size, frame FROM contents
                  WHERE owner_id = me.owner_id AND sha256 = hash AND base IS NULL AND frame IS NOT NULL
                    AND NOT damaged OFFSET 0) content
$$;

CREATE FUNCTION refuse_moved() RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('unavailable', 'The save changed while it was being read. Try again.')
$$;

-- Several files of one version, in the order asked for. Small, whole content comes along, so that
-- thousands of files are one call.
CREATE FUNCTION files_locate(p_credential credential, p_slot text, p_ref text, p_paths text[])
RETURNS TABLE (problem text, rev text, owner_id uuid, sha256 bytea, size bigint, charge bigint,
               inline_frame bytea)
LANGUAGE plpgsql AS $$
DECLARE
    v_version versions;
    v_template_owner uuid;
    v_indexes jsonb;
    v_hashes bytea[];
    v_shared boolean[];
    v_path text;
    v_index integer;
BEGIN
    v_version := version_find(authenticate(p_credential), p_slot, p_ref);
    v_version := version_unpaged(v_version);
    PERFORM refuse_no_file(path)
    FROM (SELECT unnest(p_paths) EXCEPT SELECT unnest(v_version.paths)) f (path);
    SELECT jsonb_object_agg(path, n), v_version.rev, v_version.hashes, v_version.shared
    INTO v_indexes, rev, v_hashes, v_shared FROM unnest(v_version.paths) WITH ORDINALITY f (path, n);
    IF v_version.template IS NOT NULL THEN
        SELECT l.owner_id, l.hashes INTO v_template_owner, v_hashes FROM links_follow(v_version) l;
    END IF;

    FOREACH v_path IN ARRAY p_paths LOOP
        v_index := (v_indexes -> v_path)::integer;
        SELECT c.owner_id, c.sha256, c.size, c.charge,
               CASE WHEN c.base IS NULL AND c.size <= 65536 AND NOT c.damaged THEN c.frame END
        INTO owner_id, sha256, size, charge, inline_frame FROM contents c
        WHERE c.owner_id = coalesce(CASE WHEN v_shared[v_index] THEN v_template_owner END,
                                    v_version.owner_id) AND c.sha256 = v_hashes[v_index];
        IF NOT FOUND THEN
            PERFORM refuse_moved();
        END IF;
        RETURN NEXT;
    END LOOP;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
    RETURN NEXT;
END $$;

-- The content of the versions that the caller could load instead of a damaged one, newest first, for
-- as long as they have under 100,000 files.
CREATE FUNCTION fallback_contents(p_credential credential, p_slot text)
RETURNS TABLE (rev text, owner_id uuid, sha256 bytea, size bigint)
LANGUAGE sql AS $$
    SELECT v.rev, v.owner_id, f.hash, f.size
    FROM (SELECT s.owner_id, v.version,
                 sum(list_weight(v.file_count, v.row_bytes)) OVER (ORDER BY v.version DESC) AS files
          FROM authenticate(p_credential) me
          JOIN slots s ON s.owner_id = me.owner_id AND s.name = p_slot
          JOIN versions v ON v.owner_id = s.owner_id AND v.slot = s.name
          WHERE NOT is_hidden(v, s.head, me)) newest,
         version_lookup(newest.owner_id, p_slot, newest.version::text) v, version_files(v) f
    WHERE files < 100000 AND f.hash IS NOT NULL
    ORDER BY newest.version DESC
$$;

-- The stored size of pieces p_first to p_last. Null unless all are there and no damage is known.
CREATE FUNCTION pieces_size(p_owner uuid, p_sha256 bytea, p_first integer, p_last integer,
                            OUT bytes bigint, OUT has_cold boolean)
LANGUAGE sql STABLE AS $$
    SELECT sum(frame_bytes(frame)), bool_or(is_cold(frame)) FROM pieces
    WHERE owner_id = p_owner AND sha256 = p_sha256 AND number BETWEEN p_first AND p_last
      AND EXISTS (SELECT FROM contents
                  WHERE owner_id = p_owner AND sha256 = p_sha256 AND base IS NULL AND NOT damaged)
    HAVING count(*) = p_last - p_first + 1
$$;
