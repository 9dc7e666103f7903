-- A guest's data moves to an account. Both vaults are locked. No limit applies: nothing is lost.
--
-- Progress moves at once, and saves in steps, of which the first is part of the sign-in. If there
-- must be more, a job takes them, and the account's calls are refused until it has.

CREATE FUNCTION refuse_while_merging(p_player uuid) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('unavailable', 'A guest''s saves are still being moved to this player. Try again shortly.')
    FROM players WHERE id = p_player AND is_merging
$$;

-- One of the guest's devices has just signed in to an account.
CREATE FUNCTION guest_leave(p_guest uuid, p_account uuid, p_merge boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM refuse_while_merging(p_guest);
    IF (SELECT banned FROM players WHERE id = p_guest) THEN
        PERFORM refuse('banned', 'This device''s guest is banned, so its data can''t move.');
    ELSIF NOT guest_has_data(p_guest) AND NOT (p_merge AND EXISTS (SELECT FROM deaths WHERE owner_id = p_guest)) THEN
        -- A dead run holds no sign-in up, but an operator must still be able to revive it.
        PERFORM player_erase(p_guest) WHERE NOT EXISTS (SELECT FROM live_sessions(p_guest))
            AND NOT EXISTS (SELECT FROM versions WHERE owner_id = p_guest AND ended_at IS NOT NULL);
        RETURN;
    ELSIF NOT p_merge THEN
        PERFORM refuse('guest_has_data', 'This device''s guest has saves or progress. Repeat with '
            '"merge": true to move them to the account, or with a new device_key to leave them.');
    END IF;

    PERFORM refuse_while_merging(p_account);
    PERFORM progress_merge(p_guest, p_account);
    PERFORM board_standing_merge(p_guest, p_account);
    -- The guest's other devices proved no password, so they must sign in to the account themselves.
    UPDATE sessions SET player_id = p_account, revoked = true WHERE player_id = p_guest;
    IF merge_step(p_guest, p_account) THEN
        PERFORM player_erase(p_guest);
        RETURN;
    END IF;
    PERFORM player_remove(p_guest);
    INSERT INTO discards VALUES (p_guest, '', p_account);
    UPDATE players SET is_merging = true WHERE id = p_account;
    UPDATE tokens SET renew_at = '-infinity' WHERE player_id = p_account;
END $$;

-- Returns whether all has moved. Content goes before what names it, so that the account's own counts
-- are never too low.
CREATE FUNCTION merge_step(p_guest uuid, p_account uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_uploads record := step_rows('uploads', '100 + coalesce(length, 0) / 16384', p_guest);
    v_goes_on boolean := v_uploads.is_last;
    v_content_bytes bigint := 0;
    v_page_bytes bigint := 0;
    v_version_bytes bigint := 0;
BEGIN
    PERFORM upload_drop(p_guest, id) FROM unnest(ARRAY(SELECT id FROM uploads WHERE ctid = ANY (v_uploads.tids))) id;
    IF v_goes_on THEN
        SELECT * INTO v_content_bytes, v_goes_on FROM contents_move(p_guest, p_account);
    END IF;
    IF v_goes_on THEN
        SELECT * INTO v_page_bytes, v_goes_on FROM pages_move(p_guest, p_account);
    END IF;
    IF v_goes_on THEN
        SELECT * INTO v_version_bytes, v_goes_on FROM slots_move(p_guest, p_account);
    END IF;
    UPDATE vaults SET used_bytes = used_bytes + v_content_bytes + v_page_bytes + v_version_bytes,
                      list_tag = random_tag() WHERE id = p_account;
    IF (CASE WHEN v_goes_on THEN keys_move(p_guest, p_account) END) IS NOT TRUE THEN
        RETURN false;
    END IF;

    -- A dead run that expired between the steps could not be removed then.
    UPDATE deaths SET needs_expiry = true WHERE owner_id = p_guest AND is_being_emptied(p_guest);
    PERFORM deaths_merge(p_guest, p_account);
    UPDATE vaults
    SET saves = saves + (SELECT saves FROM vaults WHERE id = p_guest),
        version_floor = greatest(version_floor, (SELECT version_floor FROM vaults WHERE id = p_guest)),
        had_damage = had_damage OR (SELECT had_damage FROM vaults WHERE id = p_guest)
    WHERE id = p_account;
    UPDATE players SET is_merging = false WHERE id = p_account AND is_merging;
    RETURN true;
END $$;

-- A write whose reply was lost must still count once when the device repeats it. Returns whether
-- all have moved.
CREATE FUNCTION keys_move(p_guest uuid, p_account uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_step record := step_rows('idempotency_keys', 'pg_column_size(body) / 1024', p_guest);
BEGIN
    WITH moved AS (DELETE FROM idempotency_keys WHERE ctid = ANY (v_step.tids) RETURNING *)
    INSERT INTO idempotency_keys AS k
    SELECT p_account, is_stream, name, serial, used_at, expires_at, fingerprint, status, body, rev FROM moved
    ON CONFLICT (owner_id, is_stream, name) DO UPDATE
    SET (serial, used_at, fingerprint, status, body, rev) = (excluded.serial, excluded.used_at,
        excluded.fingerprint, excluded.status, excluded.body, excluded.rev)
    WHERE excluded.serial > k.serial;
    RETURN v_step.is_last;
END $$;

CREATE FUNCTION guest_has_data(p_guest uuid) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM versions WHERE owner_id = p_guest AND NOT deleted AND ended_at IS NULL)
        OR EXISTS (SELECT FROM stats WHERE player_id = p_guest)
        OR EXISTS (SELECT FROM unlocks WHERE player_id = p_guest)
        OR EXISTS (SELECT FROM waiting_updates WHERE player_id = p_guest)
        OR EXISTS (SELECT FROM journal_entries WHERE player_id = p_guest)
        OR EXISTS (SELECT FROM settings WHERE player_id = p_guest AND document <> '{}')
$$;

CREATE FUNCTION rev_shifted(p_rev text, p_by integer) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT (split_part(p_rev, '-', 1)::integer + p_by) || '-' || split_part(p_rev, '-', 2)
$$;

-- A slot that only the guest has moves as it is. Otherwise the guest's versions are numbered after
-- the account's, and its head becomes a conflict, or the head if the account had deleted the slot.
CREATE FUNCTION slot_merge(p_theirs slots, p_account uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_ours slots;
    v_takes_over boolean;
BEGIN
    SELECT * INTO v_ours FROM slots WHERE owner_id = p_account AND name = p_theirs.name;
    IF NOT FOUND THEN
        UPDATE slots SET owner_id = p_account, needs_packing = true, needs_expiry = deleted_at IS NOT NULL
        WHERE owner_id = p_theirs.owner_id AND name = p_theirs.name;
        UPDATE versions SET owner_id = p_account, playthrough = playthrough_id(playthrough, owner_id, origin)
        WHERE owner_id = p_theirs.owner_id AND slot = p_theirs.name;
        UPDATE retired_revs SET owner_id = p_account, playthrough = playthrough_id(playthrough, owner_id, origin)
        WHERE owner_id = p_theirs.owner_id AND slot = p_theirs.name;
        RETURN;
    END IF;

    v_takes_over := v_ours.deleted_at IS NOT NULL AND p_theirs.deleted_at IS NULL;
    UPDATE versions
    SET owner_id = p_account,
        version = version + v_ours.last_version,
        rev = rev_shifted(rev, v_ours.last_version),
        former_rev = rev,
        playthrough = playthrough_id(playthrough, owner_id, origin),
        parent = rev_shifted(parent, v_ours.last_version),
        ancestor = CASE WHEN v_takes_over THEN rev_shifted(ancestor, v_ours.last_version) END,
        side = side OR NOT v_takes_over,
        conflict = conflict OR (version = p_theirs.head AND NOT deleted AND NOT v_takes_over)
    WHERE owner_id = p_theirs.owner_id AND slot = p_theirs.name;
    INSERT INTO retired_revs
    SELECT p_account, slot, last_version + v_ours.last_version, NULL, is_purged,
           ARRAY(SELECT rev_shifted(rev, v_ours.last_version) FROM unnest(revs) rev), revs,
           playthrough_id(playthrough, owner_id, origin)
    FROM retired_revs WHERE owner_id = p_theirs.owner_id AND slot = p_theirs.name;
    -- Where both had deleted the slot, its history expires with the later delete.
    UPDATE slots SET last_version = last_version + p_theirs.last_version, needs_expiry = deleted_at IS NOT NULL,
                     deleted_at = CASE WHEN deleted_at IS NOT NULL THEN greatest(deleted_at, p_theirs.deleted_at) END
    WHERE owner_id = p_account AND name = v_ours.name;
    UPDATE slots SET head = p_theirs.head + v_ours.last_version,
                     previous = p_theirs.previous + v_ours.last_version,
                     deleted_at = NULL, needs_expiry = false
    WHERE owner_id = p_account AND name = v_ours.name AND v_takes_over;
    PERFORM conflicts_recount(p_account, v_ours.name);
    DELETE FROM slots WHERE owner_id = p_theirs.owner_id AND name = p_theirs.name;
END $$;

-- Like contents_move(), for whole slots, and for the removed versions that wait as discards.
CREATE FUNCTION slots_move(p_guest uuid, p_account uuid, OUT added_bytes bigint, OUT is_last boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v_next record;
    v_cost bigint := 0;
BEGIN
    added_bytes := 0;
    is_last := false;
    FOR v_next IN SELECT name, s AS slot FROM slots s WHERE owner_id = p_guest
                  UNION ALL SELECT slot, NULL FROM discards
                  WHERE owner_id = p_guest AND slot NOT IN ('', '/history') LOOP
        IF v_cost >= step_limit() THEN
            RETURN;
        END IF;
        SELECT v_cost + 5 + count(*), added_bytes + coalesce(sum(row_bytes), 0) INTO v_cost, added_bytes
        FROM versions WHERE owner_id = p_guest AND slot = v_next.name;
        IF (v_next.slot).name IS NOT NULL THEN
            PERFORM slot_merge(v_next.slot, p_account);
        ELSE
            UPDATE versions SET owner_id = p_account WHERE owner_id = p_guest AND slot = v_next.name;
            UPDATE discards SET owner_id = p_account WHERE owner_id = p_guest AND slot = v_next.name;
        END IF;
    END LOOP;
    is_last := true;
END $$;
