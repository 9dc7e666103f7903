-- A version's file list: reading it, comparing it and building one list from another. A short list
-- is arrays in the version's own row, and a long one is in pages (content/pages.sql).

-- In the order of their paths. A link has no hash or size: see links_follow().
CREATE FUNCTION version_files(p_version versions) RETURNS SETOF file_entry
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT * FROM unnest(p_version.paths, p_version.hashes, p_version.sizes, p_version.shared,
                                      p_version.attributes, p_version.modified_us)
                 UNION ALL SELECT * FROM page_files(p_version.owner_id, p_version.pages);
END $$;

-- The version with these files instead, as arrays.
CREATE FUNCTION version_with_files(p_version versions, p_files file_entry[]) RETURNS versions
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    SELECT array_agg(path), array_agg(hash), array_agg(size),
           CASE WHEN bool_or(shared) THEN array_agg(shared) END,
           CASE WHEN count(attributes) > 0 THEN array_agg(attributes) END,
           CASE WHEN count(modified_us) > 0 THEN array_agg(modified_us) END, NULL, NULL, NULL, NULL
    INTO p_version.paths, p_version.hashes, p_version.sizes, p_version.shared, p_version.attributes,
         p_version.modified_us, p_version.pages, p_version.file_count, p_version.total_bytes,
         p_version.files_hash
    FROM unnest(p_files);
    RETURN p_version;
END $$;

CREATE FUNCTION version_unpaged(p_version versions) RETURNS versions
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_version.pages IS NULL THEN p_version
                ELSE version_with_files(p_version, ARRAY(SELECT f FROM version_files(p_version) f)) END
$$;

-- Roughly how many files a version has, without reading its arrays.
CREATE FUNCTION list_weight(p_file_count integer, p_row_bytes integer) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(p_file_count, 1 + p_row_bytes / 50) $$;

-- Equal for two lists that differ at most in their files' times.
CREATE FUNCTION files_hash_of(p_version versions) RETURNS bytea
LANGUAGE sql STABLE AS $$
    SELECT coalesce(p_version.files_hash, sha256(
        array_send(p_version.paths) || array_send(p_version.hashes)
        || textsend(concat(p_version.shared, p_version.attributes))))
$$;

-- The list that a manifest with `since` describes: p_since's files, but for those in p_changes and
-- p_removed.
CREATE FUNCTION files_changed(p_changes versions, p_since versions, p_removed text[]) RETURNS versions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_next versions;
    v_clash text;
BEGIN
    IF p_since.shared IS NOT NULL OR p_changes.shared IS NOT NULL THEN
        PERFORM refuse('invalid_link', 'A version with shared files must list all its files, with no "since".');
    END IF;
    v_next := version_with_files(p_changes, ARRAY(
        SELECT f FROM (
            SELECT DISTINCT ON (path COLLATE "C") f, rank FROM (
                SELECT f.path, f, 1 AS rank FROM version_files(p_changes) f
                UNION ALL SELECT unnest(p_removed), NULL, 2
                UNION ALL SELECT f.path, f, 3 FROM version_files(p_since) f) every
            ORDER BY path COLLATE "C", rank) latest
        WHERE rank <> 2));
    v_next.empty_folders := coalesce(p_changes.empty_folders, p_since.empty_folders);

    -- In this order, what is in a folder comes straight after a file of the folder's name.
    SELECT path INTO v_clash FROM (
        SELECT path, lead(path) OVER (ORDER BY replace(path, '/', E'\x01') COLLATE "C") AS next
        FROM unnest(v_next.paths) path) pairs
    WHERE starts_with(next, path || '/') LIMIT 1;
    IF FOUND THEN
        PERFORM refuse('invalid_field', format('The version would have "%s" both as a file and as a folder.', v_clash));
    ELSIF v_next.paths IS NULL THEN
        PERFORM refuse('invalid_field', 'The version would have no files. Delete the slot instead.');
    END IF;
    RETURN v_next;
END $$;

-- The newest entry for each of some paths, among a slot's versions that have attributes. Only about
-- 100,000 files are read, and a page only once.
CREATE FUNCTION files_in_history(p_owner uuid, p_slot text, p_paths text[]) RETURNS SETOF file_entry
LANGUAGE sql STABLE AS $$
    WITH kept AS (
        SELECT version, pages, row_bytes FROM versions
        WHERE owner_id = p_owner AND slot = p_slot AND empty_folders IS NOT NULL AND p_paths <> '{}'
        ORDER BY version DESC LIMIT 200),
    lists AS (
        SELECT *, sum(weight) OVER (ORDER BY version DESC, page) AS files
        FROM (SELECT version, NULL::uuid AS page, list_weight(NULL, row_bytes) AS weight FROM kept WHERE pages IS NULL
              UNION ALL SELECT max(version), page, 48 FROM kept, unnest(pages) page GROUP BY page) every)
    SELECT DISTINCT ON (f.path) f.*
    FROM lists, LATERAL (
        SELECT * FROM page_files(p_owner, ARRAY[page]) WHERE page IS NOT NULL
        UNION ALL SELECT * FROM version_files(version_lookup(p_owner, p_slot, version::text)) WHERE page IS NULL) f
    WHERE files <= 100000 AND (f.path IN (SELECT unnest(p_paths))) IS TRUE
    ORDER BY f.path, version DESC
$$;

-- A writer that knows nothing of attributes keeps those of its base, and for a file that the base
-- lacks, those that it last had. A FULL JOIN, unlike a LEFT JOIN, is never planned as a loop within a loop.
CREATE FUNCTION attributes_inherit(p_next versions, p_base versions) RETURNS versions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_played_us bigint := extract(epoch FROM coalesce(p_next.played_at, p_next.played_at_by_age, now())) * 1e6;
    v_known file_entry[] := ARRAY(SELECT f FROM version_files(p_base) f);
    v_former file_entry[] := ARRAY(SELECT f FROM files_in_history(
        p_next.owner_id, p_next.slot, ARRAY(SELECT unnest(p_next.paths) EXCEPT SELECT path FROM unnest(v_known))) f);
BEGIN
    IF p_base.empty_folders IS NULL AND cardinality(v_former) = 0 THEN
        RETURN p_next;
    END IF;
    p_next.empty_folders := coalesce(p_base.empty_folders, '[]');
    RETURN version_with_files(p_next, ARRAY(
        SELECT f FROM (
            SELECT ROW(own.path, own.hash, own.size, own.shared, base.attributes,
                       CASE WHEN own.hash IS NOT DISTINCT FROM base.hash THEN base.modified_us
                            WHEN base.modified_us IS NOT NULL THEN v_played_us END)::file_entry AS f
            FROM version_files(p_next) own FULL JOIN unnest(v_known || v_former) base ON own.path = base.path
            OFFSET 0) paired
        WHERE (f).path IS NOT NULL ORDER BY (f).path COLLATE "C"));
END $$;

CREATE FUNCTION file_json(p_path text, p_hash bytea, p_size bigint, p_shared boolean, p_attributes text,
                          p_modified_us bigint) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"path":' || to_json(p_path)::text || ',"size":' || p_size::text
        || ',"sha256":"' || encode(p_hash, 'hex') || CASE WHEN p_shared THEN '","shared":true' ELSE '"' END
        || coalesce(p_attributes, '') || coalesce(',"modified_us":' || p_modified_us::text, '') || '}'
$$;

-- The JSON members that list a version's files, each after a comma.
CREATE FUNCTION files_members(p_version versions, p_files text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT ',"files":[' || coalesce(p_files, '') || ']'
        || coalesce(',"empty_folders":' || nullif(p_version.empty_folders, '[]'), '')
$$;

-- The same for a version with pages. Given p_since, it lists only what differs from that version.
CREATE FUNCTION paged_files_members(p_version versions, p_since versions) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_own uuid[] := p_version.pages;
BEGIN
    IF p_since.pages IS NULL THEN
        RETURN files_members(p_version, (
            SELECT string_agg(file_json(path, hash, size, shared, attributes, modified_us), ',')
            FROM page_files(p_version.owner_id, v_own)));
    END IF;
    RETURN (
        WITH own AS (SELECT * FROM page_files(p_version.owner_id,
                                              ARRAY(SELECT unnest(v_own) EXCEPT SELECT unnest(p_since.pages)))),
        other AS (SELECT * FROM page_files(p_version.owner_id,
                                           ARRAY(SELECT unnest(p_since.pages) EXCEPT SELECT unnest(v_own))))
        SELECT files_members(p_version, string_agg(file_json(path, hash, size, shared, attributes, modified_us),
                                                   ',' ORDER BY path COLLATE "C"))
               || ',"since":"' || p_since.rev || '","removed":'
               || to_json(ARRAY(SELECT path COLLATE "C" FROM other EXCEPT SELECT path FROM own ORDER BY 1))::text
        FROM (TABLE own EXCEPT TABLE other) changed);
END $$;
