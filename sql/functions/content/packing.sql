-- The packer's side in SQL. It works on a slot without the vault's lock, and takes that only to
-- swap in each finished delta, so every step checks again what it relies on.

-- Claims the next slot, after the one given, that was written and has been idle since p_idle_since.
-- A claim that a dead server left behind lapses by the same rule.
CREATE FUNCTION pack_claim(p_idle_since text, p_after_owner uuid, p_after_name text)
RETURNS TABLE (owner_id uuid, name text, last_version integer)
LANGUAGE sql AS $$
    UPDATE slots SET claimed_at = now()
    WHERE (owner_id, name) = (
        SELECT owner_id, name FROM slots
        WHERE needs_packing AND (owner_id, name) > (p_after_owner, p_after_name)
          AND greatest(written_at, claimed_at) < p_idle_since::timestamptz
        ORDER BY owner_id, name LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING owner_id, name, last_version
$$;

CREATE FUNCTION time_ago(p_seconds integer) RETURNS text
LANGUAGE sql AS $$ SELECT (now() - p_seconds * interval '1 second')::text $$;

CREATE FUNCTION pack_thin(p_owner uuid, p_name text) RETURNS void
LANGUAGE sql AS $$
    SELECT lock_vault(p_owner);
    SELECT history_thin(owner_id, name) FROM slots
    WHERE owner_id = p_owner AND name = p_name AND unthinned > 0;
$$;

-- Each older content of the slot, with the base to try: the newest content at its path. Existing
-- deltas come first, so that their former base is free to become a delta itself. A delta must be
-- under `worth_bytes` to be kept. Heads stay whole, and so do templates, which are copied from.
CREATE FUNCTION pack_plan(p_owner uuid, p_name text, p_max_delta_bytes integer)
RETURNS TABLE (sha256 bytea, size bigint, base bytea, base_size bigint, worth_bytes bigint)
LANGUAGE sql STABLE AS $$
    WITH kept AS (
        SELECT row_number() OVER (ORDER BY v.version = s.head DESC, v.version DESC) AS age, v.version, v.pages,
               CASE WHEN v.pages IS NULL THEN list_weight(NULL, v.row_bytes) END AS weight
        FROM slots s JOIN versions v ON v.owner_id = s.owner_id AND v.slot = s.name
        WHERE s.owner_id = p_owner AND s.name = p_name AND EXISTS (SELECT FROM players WHERE id = p_owner)),
    -- What holds refs: versions with their own arrays, and pages. Only the newest 200,000 files are read.
    holders AS (
        SELECT *, row_number() OVER by_age AS holder, sum(weight) OVER by_age AS files
        FROM (SELECT age, version, NULL::uuid AS page, weight FROM kept WHERE pages IS NULL
              UNION ALL SELECT min(age), NULL, page, 48 FROM kept, unnest(pages) page GROUP BY page) every
        WINDOW by_age AS (ORDER BY age)),
    files AS (
        SELECT hash, coalesce((array_agg(newest) FILTER (WHERE hash = newest))[1], (array_agg(newest))[1]) AS newest,
               count(DISTINCT holder) AS uses
        FROM (SELECT f.hash, holder, first_value(f.hash) OVER (PARTITION BY f.path ORDER BY age) AS newest
              FROM holders h, LATERAL (
                  SELECT paths, hashes FROM versions WHERE owner_id = p_owner AND slot = p_name AND version = h.version
                  UNION ALL SELECT paths, hashes FROM file_pages WHERE owner_id = p_owner AND id = h.page) list,
                   unnest(list.paths, list.hashes) f (path, hash)
              WHERE h.files <= 200000 AND f.hash IS NOT NULL) every_file
        GROUP BY hash),
    older AS (SELECT * FROM files WHERE hash <> newest),
    in_heads AS (SELECT hash FROM head_hashes(p_owner) hash WHERE (hash IN (SELECT hash FROM older)) IS TRUE)
    SELECT c.sha256, c.size, target.sha256, target.size,
           CASE WHEN c.base IS NULL THEN c.charge * 9 / 10
                -- Moving a delta pays if it costs less than its share of freeing its old base.
                ELSE least(c.charge, length(c.frame) + (
                    SELECT charge / holds FROM contents
                    WHERE owner_id = p_owner AND sha256 = c.base)) END
    FROM older,
         LATERAL (SELECT * FROM contents WHERE owner_id = p_owner AND sha256 = hash OFFSET 0) c,
         LATERAL (SELECT coalesce(base, sha256) AS sha256,
                         coalesce((SELECT size FROM contents b
                                   WHERE b.owner_id = p_owner AND b.sha256 = n.base), size) AS size
                  FROM contents n WHERE owner_id = p_owner AND sha256 = newest OFFSET 0) target
    WHERE c.packable AND is_cold(c.frame) IS NOT TRUE AND target.sha256 NOT IN (c.sha256, coalesce(c.base, ''))
      AND (c.size > p_max_delta_bytes OR target.size <= p_max_delta_bytes) -- larger content takes a patch
      -- The other heads are read only if some content may be in another slot too, as a page may.
      AND CASE WHEN c.refs = uses AND NOT EXISTS (SELECT FROM kept WHERE pages IS NOT NULL) THEN true
               ELSE hash NOT IN (SELECT DISTINCT hash FROM in_heads) END
    ORDER BY target.sha256, c.base IS NULL
$$;

-- Replaces content by a delta that the server has verified. A null delta didn't pay.
CREATE FUNCTION pack_store(p_owner uuid, p_sha256 bytea, p_base bytea, p_delta bytea) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_former_base bytea;
BEGIN
    PERFORM lock_vault(p_owner);
    IF is_being_emptied(p_owner) THEN
        RETURN false;
    ELSIF p_delta IS NULL THEN
        UPDATE contents SET packable = false
        WHERE owner_id = p_owner AND sha256 = p_sha256 AND base IS NULL;
        RETURN false;
    END IF;

    -- No chains: the content must be nobody's base, and its base must be whole. A base that is marked
    -- may have given the server wrong bytes, which only the same damage would give again.
    SELECT base INTO v_former_base FROM contents
    WHERE owner_id = p_owner AND sha256 = p_sha256 AND refs > 0 AND holds = 0;
    IF FOUND THEN
        UPDATE contents SET holds = holds + 1
        WHERE owner_id = p_owner AND sha256 = p_base AND base IS NULL AND charge IS NOT NULL AND NOT damaged;
    END IF;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    UPDATE contents SET base = p_base, frame = p_delta WHERE owner_id = p_owner AND sha256 = p_sha256;
    DELETE FROM pieces WHERE owner_id = p_owner AND sha256 = p_sha256;
    PERFORM content_unhold(p_owner, ARRAY[v_former_base]);
    RETURN true;
END $$;

CREATE FUNCTION pack_finish(p_owner uuid, p_name text, p_last_version integer) RETURNS void
LANGUAGE sql AS $$
    UPDATE slots SET needs_packing = last_version <> p_last_version
    WHERE owner_id = p_owner AND name = p_name
$$;
