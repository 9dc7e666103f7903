-- Removing versions. They go at once, but one statement releases the content of only so many files.
-- The versions past that are set aside as discards, for a job to release a step at a time.

-- Deletes the first of some versions, until their files pass 20,000, and releases their content.
-- `freed` is for the caller to take off the owner's count.
CREATE FUNCTION versions_release(p_owner uuid, p_slot text, p_versions integer[],
                                 OUT freed bigint, OUT deleted integer)
LANGUAGE plpgsql AS $$
DECLARE
    v_hashes bytea[];
    v_pages uuid[];
BEGIN
    WITH gone AS (
        DELETE FROM versions WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM (
                SELECT ctid, sum(list_weight(file_count, row_bytes)) OVER (
                           ORDER BY version ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
                FROM versions WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions)) each_one
            WHERE coalesce(before, 0) < 20000))
        RETURNING version, row_bytes, hashes, pages)
    SELECT coalesce(sum(row_bytes), 0), count(*),
           ARRAY(SELECT hash FROM (SELECT DISTINCT version, unnest(hashes) AS hash FROM gone) named),
           ARRAY(SELECT unnest(pages) FROM gone)
    INTO freed, deleted, v_hashes, v_pages FROM gone;
    freed := freed + content_release(p_owner, v_hashes)
           + CASE WHEN v_pages = '{}' THEN 0 ELSE pages_release(p_owner, v_pages) END;
END $$;

-- Returns the bytes freed, which the caller takes off the owner's count.
CREATE FUNCTION versions_retire(p_owner uuid, p_slot text, p_versions integer[], OUT freed bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_released record;
    v_discards text;
BEGIN
    INSERT INTO retired_revs (owner_id, slot, last_version, playthrough, is_purged, revs, former_revs)
    SELECT p_owner, p_slot, max(version), CASE WHEN NOT deleted THEN playthrough_id(playthrough, owner_id, origin) END,
           false, array_agg(rev), array_agg(former_rev)
    FROM versions WHERE owner_id = p_owner AND slot = p_slot AND version = ANY (p_versions) GROUP BY 4;
    v_released := versions_release(p_owner, p_slot, p_versions);
    freed := v_released.freed;
    IF v_released.deleted = coalesce(cardinality(p_versions), 0) THEN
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

CREATE FUNCTION versions_remove(p_owner uuid, p_slot text, p_versions integer[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_freed bigint := versions_retire(p_owner, p_slot, p_versions);
BEGIN
    UPDATE vaults SET used_bytes = used_bytes - v_freed WHERE id = p_owner;
END $$;

-- One step for an owner whose lock is held. Returns whether it has discards left.
CREATE FUNCTION discards_release(p_owner uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_slot text := (SELECT min(slot) FROM discards WHERE owner_id = p_owner);
    v_freed bigint := (versions_release(p_owner, v_slot, ARRAY(
        SELECT version FROM versions WHERE owner_id = p_owner AND slot = v_slot ORDER BY version LIMIT 1000))).freed;
BEGIN
    UPDATE vaults SET used_bytes = used_bytes - v_freed WHERE id = p_owner;
    DELETE FROM discards WHERE owner_id = p_owner AND slot = v_slot
    AND NOT EXISTS (SELECT FROM versions WHERE owner_id = p_owner AND slot = v_slot);
    RETURN EXISTS (SELECT FROM discards WHERE owner_id = p_owner);
END $$;

-- A job. It starts from a random owner, so that one with many discards holds up no other.
CREATE FUNCTION discards_step() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_start uuid := gen_random_uuid();
    v_owner uuid := coalesce((SELECT owner_id FROM discards WHERE owner_id >= v_start ORDER BY 1 LIMIT 1),
                             (SELECT owner_id FROM discards ORDER BY 1 LIMIT 1));
BEGIN
    IF v_owner IS NOT NULL THEN
        PERFORM lock_vault(v_owner);
        PERFORM discards_release(v_owner);
    END IF;
    RETURN v_owner IS NOT NULL;
END $$;
