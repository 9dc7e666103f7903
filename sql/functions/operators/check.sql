-- `saveslotd check`. Each call reads one owner's rows in one snapshot and takes no lock. An owner's
-- rows only ever change together, so live writes can't show up as faults.

-- Also finds the owners of rows whose vault is missing.
CREATE FUNCTION check_next_owner(p_after uuid) RETURNS uuid
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN least((SELECT id FROM vaults WHERE id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM slots WHERE owner_id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM versions WHERE owner_id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM file_pages WHERE owner_id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM contents WHERE owner_id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM pieces WHERE owner_id > p_after ORDER BY 1 LIMIT 1),
                 (SELECT owner_id FROM upload_holds WHERE owner_id > p_after ORDER BY 1 LIMIT 1));
END $$;

-- A line of the report. All but the owner and the fault may be null.
CREATE FUNCTION fault_line(p_owner uuid, p_slot text, p_version integer, p_path text, p_fault text)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT concat_ws(' ', coalesce((SELECT 'templates of ' || id FROM games WHERE vault_id = p_owner),
                                   'player ' || p_owner),
                     'slot ' || to_json(p_slot), 'version ' || p_version, 'file ' || to_json(p_path))
           || ': ' || p_fault
$$;

-- A line for each file that has this content, or one for the content alone if none has.
CREATE FUNCTION content_fault(p_owner uuid, p_sha256 bytea, p_fault text) RETURNS TABLE (line text)
LANGUAGE sql STABLE AS $$
    SELECT fault_line(p_owner, slot, version, path, 'content ' || encode(p_sha256, 'hex') || ' ' || p_fault)
    FROM (SELECT) always LEFT JOIN (
        SELECT slot, version, path FROM versions v, version_files(v)
        WHERE owner_id = p_owner AND NOT deleted AND hash = p_sha256
          AND (p_sha256 = ANY (hashes) OR pages && ARRAY(
              SELECT id FROM file_pages p WHERE p.owner_id = p_owner AND p_sha256 = ANY (p.hashes)))) files ON true
$$;

CREATE FUNCTION faults_of_contents(p_owner uuid) RETURNS TABLE (sha256 bytea, fault text)
LANGUAGE sql STABLE AS $$
    WITH uses AS (
        SELECT hash, 1 AS refs, 0 AS holds, 0 AS pieces, size
        FROM (SELECT hashes, sizes FROM versions WHERE owner_id = p_owner
              UNION ALL SELECT hashes, sizes FROM file_pages WHERE owner_id = p_owner) list,
             LATERAL (SELECT DISTINCT * FROM unnest(list.hashes, list.sizes)) f (hash, size)
        WHERE hash IS NOT NULL
        UNION ALL SELECT base, 0, 1, 0, NULL FROM contents WHERE owner_id = p_owner AND base IS NOT NULL
        UNION ALL SELECT sha256, 0, 1, 0, NULL FROM upload_holds WHERE owner_id = p_owner
        UNION ALL SELECT sha256, 0, 0, 1, NULL FROM pieces WHERE owner_id = p_owner
        UNION ALL SELECT sha256, 0, 0, 0, size FROM contents WHERE owner_id = p_owner)
    SELECT hash, CASE
        WHEN c.size IS NULL AND u.refs + u.holds = 0 THEN 'is gone, but has left pieces'
        WHEN c.size IS NULL OR c.charge IS NULL AND u.refs > 0 THEN 'is missing'
        WHEN u.refs + u.holds = 0 THEN 'is orphaned'
        WHEN (c.refs, c.holds) <> (u.refs, u.holds) THEN format(
            'counts %s versions and %s other holders, but has %s and %s', c.refs, c.holds, u.refs, u.holds)
        WHEN NOT u.has_one_size THEN 'is listed with the wrong size'
        -- A delta takes pieces as it is sent again.
        WHEN c.charge IS NOT NULL AND NOT (c.base IS NOT NULL AND (c.damaged OR c.holds > 0))
            AND u.pieces <> CASE WHEN c.is_inline THEN 0 ELSE greatest((c.size + piece_bytes() - 1) / piece_bytes(), 1) END
            THEN 'has the wrong number of pieces'
        WHEN (SELECT b.base FROM contents b WHERE b.owner_id = p_owner AND b.sha256 = c.base) IS NOT NULL
            THEN 'is a delta of a delta' END
    FROM (SELECT hash, sum(refs) AS refs, sum(holds) AS holds, sum(pieces) AS pieces,
                 min(size) = max(size) AS has_one_size FROM uses GROUP BY hash) u
    LEFT JOIN LATERAL (SELECT size, charge, refs, holds, base, damaged, frame IS NOT NULL AS is_inline
                       FROM contents WHERE owner_id = p_owner AND sha256 = hash OFFSET 0) c ON true
$$;

CREATE FUNCTION faults_of_slots(p_owner uuid) RETURNS TABLE (slot text, version integer, fault text)
LANGUAGE sql STABLE AS $$
    SELECT s.name, s.head, CASE
        WHEN NOT v.has_head THEN 'the head is missing'
        WHEN v.newest > s.last_version THEN 'a version is numbered past the slot''s last'
        WHEN v.conflicts <> s.conflicts THEN format('counts %s conflicts, but has %s', s.conflicts, v.conflicts) END
    FROM slots s, LATERAL (
        SELECT bool_or(version = s.head) IS TRUE AS has_head, max(version) AS newest,
               count(*) FILTER (WHERE conflict) AS conflicts
        FROM versions WHERE owner_id = p_owner AND slot = s.name) v
    WHERE s.owner_id = p_owner
    UNION ALL
    SELECT v.slot, v.version, CASE
        WHEN (SELECT head FROM slots WHERE owner_id = p_owner AND name = v.slot) IS NULL
             AND (SELECT slot FROM discards WHERE owner_id = p_owner AND slot = v.slot) IS NULL
            THEN 'its slot is missing'
        WHEN cardinality(page_rows(p_owner, v.pages)) <> cardinality(v.pages) THEN 'part of its file list is missing'
        WHEN v.template IS NOT NULL AND EXISTS (
            SELECT shared_paths(v) EXCEPT
            SELECT shared_paths(version_lookup((game_of(p_owner)).vault_id, v.template, NULL)))
            THEN 'it links to a file that its template doesn''t share' END
    FROM versions v WHERE v.owner_id = p_owner
$$;

CREATE FUNCTION faults_of_vault(p_owner uuid) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN v.id IS NULL THEN 'rows are left of a player who is gone'
                WHEN (v.used_bytes, v.uploaded_bytes) <> (found.used, found.uploaded) THEN format(
                    'usage counts %s bytes stored and %s uploaded, but they add up to %s and %s',
                    v.used_bytes, v.uploaded_bytes, found.used, found.uploaded) END
    FROM (SELECT (SELECT coalesce(sum(charge), 0) FROM contents WHERE owner_id = p_owner AND refs > 0)
                 + (SELECT coalesce(sum(row_bytes), 0) FROM versions WHERE owner_id = p_owner)
                 + (SELECT coalesce(sum(row_bytes), 0) FROM file_pages WHERE owner_id = p_owner) AS used,
                 (SELECT coalesce(sum(charge), 0) FROM uploads WHERE owner_id = p_owner) AS uploaded) found
    LEFT JOIN vaults v ON v.id = p_owner
    -- The player may have been erased since check_next_owner().
    WHERE v.id IS NOT NULL OR found.used > 0 OR EXISTS (SELECT FROM slots WHERE owner_id = p_owner)
    UNION ALL
    SELECT format('page %s of a file list counts %s versions, but has %s', id, sum(refs), sum(uses))
    FROM (SELECT id, refs, 0 AS uses FROM file_pages WHERE owner_id = p_owner
          UNION ALL SELECT unnest(pages), 0, 1 FROM versions WHERE owner_id = p_owner) counts
    GROUP BY id HAVING sum(refs) <> sum(uses) OR sum(uses) = 0
    UNION ALL
    SELECT 'its content in the bucket''s object ' || encode(object, 'hex') || ' is not counted'
    FROM (SELECT object FROM referenced_objects(p_owner)
          EXCEPT SELECT object FROM cold_owners WHERE owner_id = p_owner) uncounted
    UNION ALL
    SELECT 'an upload that is gone still holds content' FROM upload_holds h
    WHERE owner_id = p_owner
      AND (SELECT id FROM uploads WHERE owner_id = p_owner AND id = h.upload_id) IS NULL
$$;

CREATE FUNCTION check_references(p_owner uuid) RETURNS TABLE (line text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT has_settled_counts(p_owner) THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT content_fault(p_owner, sha256, fault) FROM faults_of_contents(p_owner) WHERE fault IS NOT NULL
    UNION ALL
    SELECT fault_line(p_owner, slot, version, NULL, fault) FROM faults_of_slots(p_owner) WHERE fault IS NOT NULL
    UNION ALL
    SELECT fault_line(p_owner, NULL, NULL, NULL, fault) FROM faults_of_vault(p_owner) fault WHERE fault IS NOT NULL;
END $$;

-- The next page of an owner's complete content.
CREATE FUNCTION check_next_contents(p_owner uuid, p_after bytea, p_limit integer)
RETURNS TABLE (owner_id uuid, sha256 bytea, size bigint, damaged boolean)
LANGUAGE sql STABLE AS $$
    SELECT owner_id, sha256, size, damaged FROM contents
    WHERE owner_id = p_owner AND sha256 > p_after AND charge IS NOT NULL AND (SELECT has_settled_counts(p_owner))
    ORDER BY sha256 LIMIT p_limit
$$;
