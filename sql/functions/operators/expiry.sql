-- Removing what has expired. Each function does one short transaction's worth, and returns whether
-- there may be more. Two servers may pick the same row: the vault's lock and a second look settle
-- it.

-- A long upload goes a step at a time, from its end.
CREATE FUNCTION expire_upload() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_upload uploads;
    v_kept_bytes bigint;
BEGIN
    SELECT * INTO v_upload FROM uploads WHERE expires_at < now() ORDER BY expires_at LIMIT 1;
    PERFORM lock_vault(v_upload.owner_id);
    UPDATE uploads SET received = greatest(received - step_limit() * 1024, 0)
    WHERE owner_id = v_upload.owner_id AND id = v_upload.id AND expires_at < now()
    RETURNING CASE WHEN NOT finished THEN received ELSE 0 END INTO v_kept_bytes;
    IF v_kept_bytes > 0 THEN
        DELETE FROM upload_chunks WHERE owner_id = v_upload.owner_id AND upload_id = v_upload.id AND start >= v_kept_bytes;
    ELSIF FOUND THEN
        PERFORM upload_drop(v_upload.owner_id, v_upload.id);
    END IF;
    RETURN v_upload.id IS NOT NULL;
END $$;

CREATE FUNCTION undelete_has_expired(p_slot slots) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT p_slot.needs_expiry AND p_slot.conflicts = 0 AND p_slot.deleted_at
           < now() - (game_of(p_slot.owner_id)).history_displaced_days * interval '1 day'
$$;

-- A deleted slot's history goes when it can no longer be undeleted. Pins and the tombstone stay.
CREATE FUNCTION expire_deleted_slot() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_slot slots;
BEGIN
    SELECT * INTO v_slot FROM slots s
    WHERE needs_expiry AND undelete_has_expired(s)
      AND deleted_at < now() - (SELECT min(history_displaced_days) FROM games) * interval '1 day'
    ORDER BY deleted_at LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM lock_vault(v_slot.owner_id);
    UPDATE slots s SET needs_expiry = false
    WHERE owner_id = v_slot.owner_id AND name = v_slot.name AND undelete_has_expired(s)
    RETURNING * INTO v_slot;
    IF FOUND THEN
        PERFORM versions_remove(v_slot.owner_id, v_slot.name, ARRAY(
            SELECT version FROM versions WHERE owner_id = v_slot.owner_id AND slot = v_slot.name
            AND version <> v_slot.head AND NOT pinned));
    END IF;
    RETURN true;
END $$;

-- No quota or reference count includes these rows, so no vault is locked; locked rows wait for the
-- next round.
CREATE FUNCTION expire_short_lived() RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = on AS $$
BEGIN
    DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM idempotency_keys WHERE expires_at < now()
        ORDER BY expires_at LIMIT 1000 FOR UPDATE SKIP LOCKED));
    IF FOUND THEN
        RETURN true;
    END IF;
    DELETE FROM audit_entries WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM audit_entries WHERE id < (SELECT min(id) + 1000 FROM audit_entries)
        AND at < now() - interval '400 days' FOR UPDATE SKIP LOCKED));
    IF FOUND THEN
        RETURN true;
    END IF;
    PERFORM tallies_fold();
    DELETE FROM pairing_codes WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM pairing_codes WHERE expires_at < now() FOR UPDATE SKIP LOCKED));
    DELETE FROM throttles WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM throttles WHERE full_at < now() FOR UPDATE SKIP LOCKED));
    RETURN false;
END $$;
