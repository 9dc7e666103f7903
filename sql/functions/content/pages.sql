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

CREATE FUNCTION array_unless_nulls(p_array anyarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN cardinality(array_remove(p_array, NULL)) > 0 THEN p_array END $$;

-- Stores the pages of p_version's arrays that the owner lacks, with no refs yet. `named` has the
-- content that those pages name, once for each page, which the caller must count.
CREATE FUNCTION pages_store(p_version versions, OUT pages uuid[], OUT named bytea[], OUT added_bytes bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_starts integer[] := page_starts(p_version.paths);
    -- In a variable, an element is found at once. A slice would walk these arrays from their start.
    v_paths text[] := p_version.paths;
    v_hashes bytea[] := p_version.hashes;
    v_attributes text[] := p_version.attributes;
BEGIN
    WITH cut AS (
        SELECT number, ARRAY(SELECT v_paths[n] FROM generate_series(first, last) n) AS paths,
               ARRAY(SELECT v_hashes[n] FROM generate_series(first, last) n) AS hashes,
               p_version.sizes[first:last] AS sizes,
               array_unless_nulls(ARRAY(SELECT v_attributes[n] FROM generate_series(first, last) n
                                        WHERE v_attributes IS NOT NULL)) AS attributes,
               array_unless_nulls(p_version.modified_us[first:last]) AS modified_us
        FROM unnest(v_starts, v_starts[2:]) WITH ORDINALITY page (first, next, number),
             coalesce(next - 1, cardinality(v_paths)) last OFFSET 0),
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

-- Like contents_move(), which must have finished.
CREATE FUNCTION pages_move(p_from uuid, p_to uuid, OUT added_bytes bigint, OUT is_last boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v_step record := step_rows('file_pages', 'row_bytes / 200', p_from);
    v_page record;
BEGIN
    added_bytes := 0;
    is_last := v_step.is_last;
    FOR v_page IN SELECT id, refs, hashes, row_bytes FROM file_pages WHERE ctid = ANY (v_step.tids) LOOP
        UPDATE file_pages SET refs = refs + v_page.refs WHERE owner_id = p_to AND id = v_page.id;
        IF FOUND THEN
            DELETE FROM file_pages WHERE owner_id = p_from AND id = v_page.id;
            added_bytes := added_bytes - content_release(p_to, ARRAY(SELECT DISTINCT unnest(v_page.hashes)));
        ELSE
            UPDATE file_pages SET owner_id = p_to WHERE owner_id = p_from AND id = v_page.id;
            added_bytes := added_bytes + v_page.row_bytes;
        END IF;
    END LOOP;
END $$;
