-- Nearly every write is plain: a slot's first save, or new content on top of its head, with room to
-- spare. No rule in writes.sql touches those, so any number of them can share each statement, whose
-- start costs PostgreSQL more than its rows do. Nothing here refuses: it leaves that write alone.

CREATE FUNCTION is_plain_draft(p_draft draft, p_expected precondition) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT cardinality(p_draft.hashes) <= max_unpaged_files()
       AND num_nonnulls(p_draft.shared, p_draft.since, p_expected.resolves) = 0
$$;

-- Whether a write is simply the head's next version, by a device that has seen the head or wrote it.
CREATE FUNCTION continues_head(p_me caller, p_draft draft, p_expected precondition, p_head versions)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT (p_head.rev = ANY (p_expected.bases)
            OR p_draft.on_conflict = 'overwrite' AND p_expected.bases IS NULL AND NOT p_expected.is_strict
               AND p_head.session_id = p_me.session_id)
       AND NOT p_head.deleted AND p_head.shared IS NULL AND p_head.pages IS NULL
       AND p_head.hashes <> p_draft.hashes
       AND p_head.format = coalesce(p_draft.format, 0) AND p_head.build IS NOT DISTINCT FROM p_draft.build
       AND coalesce(p_draft.permadeath = p_head.permadeath, true)
       AND coalesce(p_draft.playthrough = playthrough_of(p_head), true)
       AND (p_head.empty_folders IS NULL OR p_draft.empty_folders IS NOT NULL)
$$;

-- Whether a write can be the first of a slot that doesn't exist.
CREATE FUNCTION starts_slot(p_me caller, p_draft draft, p_expected precondition, p_game games) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT p_expected.bases IS NULL AND has_ended(p_me.owner_id, p_draft.slot, p_draft.playthrough) IS NOT TRUE
       AND live_slot_count(p_me.owner_id) < p_game.limits_slots
$$;

-- content_sizes(), or null if some content is missing.
CREATE FUNCTION content_sizes_if_held(p_owner uuid, p_hashes bytea[], p_sizes bigint[]) RETURNS bigint[]
LANGUAGE plpgsql AS $$
BEGIN
    RETURN content_sizes(p_owner, p_hashes, p_sizes);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN NULL;
END $$;

-- No files cost more than this: zstd adds under 1/256 to what doesn't compress, and a header.
CREATE FUNCTION charge_bound(p_sizes bigint[]) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT total_size(p_sizes) * 129 / 128 + 128 * cardinality(p_sizes) $$;

-- Stores those of some writes that are plain, and gives their numbers in the arrays and their replies.
-- Each caller is a different owner whose lock is held, or null to leave that write out.
-- Each OFFSET 0 makes a step that runs once for each write, on what the steps before it found.
CREATE FUNCTION plain_writes_store(p_callers caller[], p_writes write_call[],
                                   OUT numbers integer[], OUT replies reply[])
LANGUAGE plpgsql AS $$
DECLARE
    v_versions versions[];
    v_charges bigint[];
    v_due slots[];
BEGIN
    WITH found AS (
        SELECT number, me, draft, asked.sizes, game, used_bytes, head.rev AS parent, head.permadeath,
               coalesce(slot.last_version, version_floor) + 1 AS version,
               coalesce(playthrough_of(head), (draft).playthrough, new_playthrough()) AS playthrough
        FROM (SELECT number, p_callers[number] AS me, (p_writes[number]).draft, (p_writes[number]).expected,
                     (p_writes[number]).sizes
              FROM generate_subscripts(p_callers, 1) number OFFSET 0) asked
        CROSS JOIN LATERAL (SELECT used_bytes, version_floor, (SELECT g FROM games g WHERE id = v.game) AS game
                            FROM vaults v WHERE id = (me).owner_id OFFSET 0) vault
        LEFT JOIN LATERAL (SELECT head AS head_version, last_version FROM slots
                           WHERE owner_id = (me).owner_id AND name = (draft).slot OFFSET 0) slot ON true
        LEFT JOIN LATERAL (SELECT * FROM versions v WHERE owner_id = (me).owner_id AND v.slot = (draft).slot
                           AND version = head_version OFFSET 0) head ON true
        WHERE is_plain_draft(draft, expected)
          AND CASE WHEN head_version IS NULL THEN starts_slot(me, draft, expected, game)
                   ELSE continues_head(me, draft, expected, head) END OFFSET 0),
    sized AS (
        SELECT *, CASE WHEN array_position(sizes, NULL) IS NULL THEN sizes
                       ELSE content_sizes_if_held((me).owner_id, (draft).hashes, sizes) END AS all_sizes
        FROM found OFFSET 0),
    numbered AS (
        SELECT *, version_numbered(version_of(me, draft, NULL, all_sizes, parent, playthrough, permadeath),
                                   version) AS next
        FROM sized WHERE all_sizes IS NOT NULL OFFSET 0),
    plain AS (
        SELECT number, next, (me).owner_id, (draft).hashes, sizes, (draft).is_put, parent FROM numbered
        WHERE is_within_limits(game, used_bytes + (next).row_bytes + charge_bound(all_sizes),
                               cardinality(all_sizes), all_sizes)),
    opened AS (
        INSERT INTO slots (owner_id, name, head, last_version)
        SELECT owner_id, (next).slot, 0, 0 FROM plain WHERE parent IS NULL),
    -- What content_adopt() would do for a save of one new file.
    adopted AS (
        INSERT INTO contents (owner_id, sha256, size, charge, refs, holds, frame)
        SELECT owner_id, hashes[1], sizes[1], length(frame), 1, 0, frame
        FROM (SELECT *, (p_writes[number]).frames[1] AS frame FROM plain WHERE cardinality(hashes) = 1 OFFSET 0) one
        WHERE frame IS NOT NULL
        ON CONFLICT DO NOTHING RETURNING owner_id, charge)
    SELECT array_agg(number), array_agg(head_reply(next, is_put, parent IS NOT NULL)), array_agg(next),
           array_agg(coalesce(adopted.charges[array_position(adopted.owners, owner_id)], content_adopt(
               owner_id, ARRAY(SELECT DISTINCT unnest(hashes)), hashes, sizes, (p_writes[number]).frames)))
    INTO numbers, replies, v_versions, v_charges
    FROM (SELECT array_agg(owner_id) AS owners, array_agg(charge) AS charges FROM adopted) adopted, plain;

    v_due := CASE WHEN numbers IS NOT NULL THEN versions_add(v_versions, v_charges) END;
    IF cardinality(v_due) > 0 THEN
        PERFORM history_thin(owner_id, name) FROM unnest(v_due);
    END IF;
END $$;

-- slot_write() for several players' writes, with a row for each that it stored.
CREATE FUNCTION slot_write_batch(p_writes write_call[])
RETURNS TABLE (number integer, status integer, body text, tag text)
LANGUAGE plpgsql AS $$
DECLARE
    v_callers caller[] := locked_callers(ARRAY(SELECT (p_writes[n]).credential FROM generate_subscripts(p_writes, 1) n));
    v_keyed keyed_write[];
    v_stored record;
BEGIN
    SELECT array_agg(CASE WHEN NOT is_used AND num_nulls(updates) = 1 THEN me END),
           array_agg(CASE WHEN key IS NOT NULL THEN ROW(
               (me).owner_id, is_stream, name, serial, last_serial IS NULL,
               fingerprint_of(write_request(draft, expected, NULL)), false, NULL)::keyed_write END)
    INTO v_callers, v_keyed
    FROM (SELECT v_callers[n] AS me, (p_writes[n]).key, (p_writes[n]).draft, (p_writes[n]).expected, (p_writes[n]).updates
          FROM generate_subscripts(p_writes, 1) n OFFSET 0) asked,
         key_lookup((me).owner_id, key);

    v_stored := plain_writes_store(v_callers, p_writes);
    PERFORM keys_store(ARRAY(SELECT v_keyed[n] FROM unnest(v_stored.numbers) n), v_stored.replies);
    RETURN QUERY SELECT v_stored.numbers[ordinality], r.status, r.body, r.tag
                 FROM unnest(v_stored.replies) WITH ORDINALITY r;
END $$;
