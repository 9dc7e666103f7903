-- A guest's data moves to an account. Both vaults are locked. No limit applies: nothing is lost.

-- One of the guest's devices has just signed in to an account.
CREATE FUNCTION guest_leave(p_guest uuid, p_account uuid, p_merge boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT banned FROM players WHERE id = p_guest) THEN
        PERFORM refuse('banned', 'This device''s guest is banned, so its data can''t move.');
    ELSIF NOT guest_has_data(p_guest) THEN
        PERFORM player_erase(p_guest) WHERE NOT EXISTS (SELECT FROM live_sessions(p_guest));
        RETURN;
    ELSIF NOT p_merge THEN
        PERFORM refuse('guest_has_data', 'This device''s guest has saves or progress. Repeat with '
            '"merge": true to move them to the account, or with a new device_key to leave them.');
    END IF;

    PERFORM upload_drop(p_guest, id) FROM uploads WHERE owner_id = p_guest;
    PERFORM contents_merge(p_guest, p_account);
    PERFORM pages_move(p_guest, p_account);
    UPDATE versions SET owner_id = p_account
    WHERE owner_id = p_guest AND slot = ANY (ARRAY(SELECT slot FROM discards WHERE owner_id = p_guest));
    UPDATE discards SET owner_id = p_account WHERE owner_id = p_guest;
    PERFORM slot_merge(s, p_account) FROM slots s WHERE owner_id = p_guest;
    PERFORM deaths_merge(p_guest, p_account);
    PERFORM progress_merge(p_guest, p_account);
    UPDATE vaults
    SET list_tag = random_tag(), saves = saves + (SELECT saves FROM vaults WHERE id = p_guest),
        version_floor = greatest(version_floor, (SELECT version_floor FROM vaults WHERE id = p_guest)),
        used_bytes = (SELECT coalesce(sum(row_bytes), 0) FROM versions WHERE owner_id = p_account)
                   + (SELECT coalesce(sum(row_bytes), 0) FROM file_pages WHERE owner_id = p_account)
                   + (SELECT coalesce(sum(charge), 0) FROM contents
                      WHERE owner_id = p_account AND refs > 0)
    WHERE id = p_account;
    PERFORM board_standing_merge(p_guest, p_account);

    -- A write whose reply was lost must still count once when the device repeats it.
    INSERT INTO idempotency_keys AS k
    SELECT p_account, is_stream, name, serial, used_at, expires_at, fingerprint, status, body, rev
    FROM idempotency_keys WHERE owner_id = p_guest
    ON CONFLICT (owner_id, is_stream, name) DO UPDATE
    SET (serial, used_at, fingerprint, status, body, rev) = (excluded.serial, excluded.used_at,
        excluded.fingerprint, excluded.status, excluded.body, excluded.rev)
    WHERE excluded.serial > k.serial;
    -- The guest's other devices proved no password, so they must sign in to the account themselves.
    UPDATE sessions SET player_id = p_account, revoked = true WHERE player_id = p_guest;
    PERFORM player_erase(p_guest);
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

-- Of two copies of some content, the sound one is kept, unless that would make a base a delta.
-- Otherwise a whole one wins over a delta.
CREATE FUNCTION is_better_copy(p_one contents, p_other contents) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_other.damaged > p_one.damaged AND (p_one.base IS NULL OR p_other.holds = 0) THEN true
                WHEN p_one.damaged > p_other.damaged AND (p_other.base IS NULL OR p_one.holds = 0) THEN false
                ELSE p_one.base IS NULL OR p_other.base IS NOT NULL END
$$;

CREATE FUNCTION contents_merge(p_guest uuid, p_account uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_theirs contents;
    v_ours contents;
    v_unneeded bytea[];
BEGIN
    FOR v_theirs IN SELECT * FROM contents WHERE owner_id = p_guest LOOP
        SELECT * INTO v_ours FROM contents WHERE owner_id = p_account AND sha256 = v_theirs.sha256;
        IF v_ours.charge IS NOT NULL AND is_better_copy(v_ours, v_theirs) THEN
            UPDATE contents SET refs = refs + v_theirs.refs, holds = holds + v_theirs.holds
            WHERE owner_id = p_account AND sha256 = v_theirs.sha256;
            v_unneeded := v_unneeded || v_theirs.base;
        ELSE
            DELETE FROM contents WHERE owner_id = p_account AND sha256 = v_theirs.sha256;
            DELETE FROM pieces WHERE owner_id = p_account AND sha256 = v_theirs.sha256;
            UPDATE contents SET owner_id = p_account, refs = refs + coalesce(v_ours.refs, 0),
                                holds = holds + coalesce(v_ours.holds, 0)
            WHERE owner_id = p_guest AND sha256 = v_theirs.sha256;
            UPDATE pieces SET owner_id = p_account
            WHERE owner_id = p_guest AND sha256 = v_theirs.sha256;
            v_unneeded := v_unneeded || v_ours.base;
        END IF;
    END LOOP;
    PERFORM content_unhold(p_account, v_unneeded);
END $$;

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
        UPDATE slots SET owner_id = p_account WHERE owner_id = p_theirs.owner_id AND name = p_theirs.name;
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
    UPDATE slots SET last_version = last_version + p_theirs.last_version
    WHERE owner_id = p_account AND name = v_ours.name;
    UPDATE slots SET head = p_theirs.head + v_ours.last_version,
                     previous = p_theirs.previous + v_ours.last_version,
                     deleted_at = NULL, needs_expiry = false
    WHERE owner_id = p_account AND name = v_ours.name AND v_takes_over;
    PERFORM conflicts_recount(p_account, v_ours.name);
END $$;
