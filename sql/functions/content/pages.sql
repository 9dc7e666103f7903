-- Pages: the parts of long file lists. Where a page ends depends on the paths near it alone, and its
-- id on its files, so versions that differ in a few files have all their other pages in common.

CREATE FUNCTION page_files(p_owner uuid, p_pages uuid[]) RETURNS SETOF file_entry
LANGUAGE sql STABLE AS $$
    SELECT f.path, f.hash, f.size, NULL::boolean, f.attributes, f.modified_us
    FROM unnest(p_pages) page,
         LATERAL (SELECT * FROM file_pages WHERE owner_id = p_owner AND id = page OFFSET 0) p,
         unnest(p.paths, p.hashes, p.sizes, p.attributes, p.modified_us) f (path, hash, size, attributes, modified_us)
$$;

-- Null if the pages have no such file.
CREATE FUNCTION page_file_hash(p_owner uuid, p_pages uuid[], p_path text) RETURNS bytea
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    v_low integer := 1;
    v_high integer := cardinality(p_pages);
    v_middle integer;
BEGIN
    WHILE v_low < v_high LOOP
        v_middle := (v_low + v_high + 1) / 2;
        IF (SELECT first_path <= p_path FROM file_pages WHERE owner_id = p_owner AND id = p_pages[v_middle]) THEN
            v_low := v_middle;
        ELSE
            v_high := v_middle - 1;
        END IF;
    END LOOP;
    RETURN (SELECT hashes[array_position(paths, p_path)] FROM file_pages
            WHERE owner_id = p_owner AND id = p_pages[v_low]);
END $$;

-- The number of each page's first file. Pages have 16 to 128 files, and about 48 on average.
CREATE FUNCTION page_starts(p_paths text[]) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_starts integer[] := '{1}';
    v_last integer := 1;
    v_mark integer;
BEGIN
    FOREACH v_mark IN ARRAY ARRAY(SELECT n FROM unnest(p_paths) WITH ORDINALITY f (path, n)
                                  WHERE hashtext(path) & 31 = 0) || cardinality(p_paths)::bigint LOOP
        WHILE v_mark - v_last > 128 LOOP
            v_last := v_last + 96;
            v_starts := v_starts || v_last;
        END LOOP;
        IF v_mark - v_last >= 16 THEN
            v_last := v_mark;
            v_starts := v_starts || v_last;
        END IF;
    END LOOP;
    RETURN v_starts;
END $$;

-- Stores the pages of p_version's arrays that the owner lacks, with no refs yet. `named` has the
-- content that those pages name, once for each page, which the caller must count.
CREATE FUNCTION pages_store(p_version versions, OUT pages uuid[], OUT named bytea[], OUT added_bytes bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_starts integer[] := page_starts(p_version.paths);
BEGIN
    WITH cut AS (
        SELECT width_bucket(n::integer, v_starts) AS number, array_agg(path) AS paths, array_agg(hash) AS hashes,
               array_agg(size) AS sizes,
               CASE WHEN count(attributes) > 0 THEN array_agg(attributes) END AS attributes,
               CASE WHEN count(modified_us) > 0 THEN array_agg(modified_us) END AS modified_us
        FROM (SELECT * FROM unnest(p_version.paths, p_version.hashes, p_version.sizes, p_version.attributes,
                                   p_version.modified_us)
                            WITH ORDINALITY f (path, hash, size, attributes, modified_us, n)) files
        GROUP BY 1),
    hashed AS (
        SELECT *, encode(substr(sha256(array_send(paths) || array_send(hashes)
                                       || textsend(concat(attributes, '/', modified_us))), 1, 16), 'hex')::uuid AS id
        FROM cut),
    added AS (
        INSERT INTO file_pages
        SELECT p_version.owner_id, id, 0, pg_column_size(hashed), paths[1], paths, hashes, sizes, attributes,
               modified_us
        FROM hashed ON CONFLICT DO NOTHING RETURNING id, hashes, row_bytes)
    SELECT ARRAY(SELECT id FROM hashed ORDER BY number),
           ARRAY(SELECT hash FROM (SELECT DISTINCT id, unnest(hashes) AS hash FROM added) each_page),
           (SELECT coalesce(sum(row_bytes), 0) FROM added)
    INTO pages, named, added_bytes;
END $$;

-- See content_rows().
CREATE FUNCTION page_rows(p_owner uuid, p_pages uuid[]) RETURNS tid[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT found.ctid FROM unnest(p_pages) page, LATERAL (
        SELECT ctid FROM file_pages WHERE owner_id = p_owner AND id = page OFFSET 0) found);
END $$;

CREATE FUNCTION pages_count(p_owner uuid, p_pages uuid[], p_refs integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE file_pages SET refs = refs + p_refs WHERE ctid = ANY (page_rows(p_owner, p_pages));
END $$;

-- Takes away one ref for each time that a page appears. Returns the bytes no longer charged.
CREATE FUNCTION pages_release(p_owner uuid, p_pages uuid[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    v_freed bigint;
    v_hashes bytea[];
BEGIN
    PERFORM pages_count(p_owner, array_agg(page), -times)
    FROM (SELECT page, count(*)::integer AS times FROM unnest(p_pages) page GROUP BY page) counted
    GROUP BY times;
    WITH gone AS (
        DELETE FROM file_pages WHERE ctid = ANY (page_rows(p_owner, ARRAY(SELECT DISTINCT unnest(p_pages))))
        AND refs = 0 RETURNING id, hashes, row_bytes)
    SELECT (SELECT coalesce(sum(row_bytes), 0) FROM gone),
           ARRAY(SELECT hash FROM (SELECT DISTINCT id, unnest(hashes) AS hash FROM gone) each_page)
    INTO v_freed, v_hashes;
    RETURN v_freed + content_release(p_owner, v_hashes);
END $$;

-- For a merge of two players, once their content is together.
CREATE FUNCTION pages_move(p_from uuid, p_to uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_page record;
BEGIN
    FOR v_page IN SELECT id, refs, hashes FROM file_pages WHERE owner_id = p_from LOOP
        UPDATE file_pages SET refs = refs + v_page.refs WHERE owner_id = p_to AND id = v_page.id;
        IF FOUND THEN
            PERFORM content_release(p_to, ARRAY(SELECT DISTINCT unnest(v_page.hashes)));
        ELSE
            UPDATE file_pages SET owner_id = p_to WHERE owner_id = p_from AND id = v_page.id;
        END IF;
    END LOOP;
END $$;
