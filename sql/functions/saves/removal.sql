-- Removing versions. They go at once, but one statement releases the content of only so many files.
-- The versions past that are set aside as discards, for a job to release a step at a time.

-- Deletes some versions, and releases their content. `freed` is for the caller to take off the
-- owner's count.
CREATE FUNCTION versions_release(p_owner uuid, p_slot text, p_versions integer[], OUT freed bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_hashes bytea[];
    v_pages uuid[];
BEGIN
    WITH gone AS (
        DELETE FROM versions WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions)
        RETURNING version, row_bytes, hashes, pages)
    SELECT coalesce(sum(row_bytes), 0),
           ARRAY(SELECT hash FROM (SELECT DISTINCT version, unnest(hashes) AS hash FROM gone) named),
           ARRAY(SELECT unnest(pages) FROM gone)
    INTO freed, v_hashes, v_pages FROM gone;
    freed := freed + content_release(p_owner, v_hashes)
           + CASE WHEN v_pages = '{}' THEN 0 ELSE pages_release(p_owner, v_pages) END;
END $$;

-- Returns the bytes freed, which the caller takes off the owner's count.
CREATE FUNCTION versions_retire(p_owner uuid, p_slot text, p_versions integer[], OUT freed bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_at_once integer[];
    v_count integer;
    v_discards text;
BEGIN
    INSERT INTO retired_revs (owner_id, slot, last_version, playthrough, is_purged, revs, former_revs)
    SELECT p_owner, p_slot, max(version), CASE WHEN NOT deleted THEN playthrough_id(playthrough, owner_id, origin) END,
           false, array_agg(rev), array_agg(former_rev)
    FROM versions WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions) GROUP BY 4;
    SELECT array_agg(version) FILTER (WHERE coalesce(before, 0) < step_limit()), count(*) INTO v_at_once, v_count
    FROM (SELECT version, sum(list_weight(file_count, row_bytes)) OVER (
                     ORDER BY version ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
          FROM versions WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions)) each_one;
    freed := versions_release(p_owner, p_slot, v_at_once);
    IF v_count = coalesce(cardinality(v_at_once), 0) THEN
        RETURN;
    END IF;

    -- A row's arrays stay where they are, however long. As a tombstone, it is a save to no query.
    INSERT INTO discards VALUES (p_owner, '/' || gen_random_uuid()) RETURNING slot INTO v_discards;
    SELECT freed + coalesce(sum(row_bytes), 0) INTO freed FROM versions
    WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions);
    UPDATE versions SET slot = v_discards, deleted = true, template = NULL, row_bytes = 0,
                        file_count = list_weight(file_count, row_bytes)
    WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions);
END $$;

-- A job may still come upon a vault that is being emptied, whose content may be another's by now.
CREATE FUNCTION versions_remove(p_owner uuid, p_slot text, p_versions integer[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_freed bigint;
BEGIN
    IF NOT is_being_emptied(p_owner) THEN
        v_freed := versions_retire(p_owner, p_slot, p_versions);
        UPDATE vaults SET used_bytes = used_bytes - v_freed WHERE id = p_owner;
    END IF;
END $$;

-- The discards for one step. Reading a list costs far less than counting down what it names, and
-- neighbouring versions name mostly the same, so the limit counts each content or page only once.
CREATE FUNCTION discards_next(p_owner uuid, p_slot text) RETURNS integer[]
LANGUAGE sql STABLE AS $$
    WITH listed AS (
        SELECT version, hashes, pages FROM (
            SELECT version, hashes, pages, sum(coalesce(cardinality(pages), file_count)) OVER (
                       ORDER BY version ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
            FROM versions WHERE owner_id = p_owner AND slot = p_slot ORDER BY version LIMIT 1000) each_one
        WHERE coalesce(before, 0) < 10 * step_limit()),
    firsts AS (
        SELECT min(version) AS version, 1 AS weight FROM (SELECT version, unnest(hashes) AS hash FROM listed) named
        GROUP BY hash
        UNION ALL SELECT min(version), 48 FROM listed, unnest(pages) page GROUP BY page),
    totals AS (SELECT version, sum(sum(weight)) OVER (ORDER BY version) AS total FROM firsts GROUP BY version)
    SELECT array_agg(version) FROM listed
    WHERE (version > (SELECT min(version) FROM totals WHERE total >= step_limit())) IS NOT TRUE
$$;

-- One step of releasing the versions that wait under p_slot. Returns whether none is left.
CREATE FUNCTION discards_release(p_owner uuid, p_slot text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_freed bigint := versions_release(p_owner, p_slot, discards_next(p_owner, p_slot));
BEGIN
    UPDATE vaults SET used_bytes = used_bytes - v_freed WHERE id = p_owner;
    RETURN NOT EXISTS (SELECT FROM versions WHERE owner_id = p_owner AND slot = p_slot);
END $$;
