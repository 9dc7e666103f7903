-- Erasing a player. The account goes at once. The vault goes in steps, of which the first is part of
-- the same call, and is the only one unless the player had very much.

-- Removes all but the vault. Tables with a foreign key to `players` follow by themselves.
CREATE FUNCTION player_remove(p_player uuid) RETURNS void
LANGUAGE sql AS $$
    SELECT tally_add(game, ARRAY(SELECT achievement FROM unlocks WHERE player_id = p_player) || ''::text, -1)
    FROM players WHERE id = p_player;
    SELECT saves_count(ARRAY[p_player]);
    UPDATE audit_entries SET player_id = NULL, target = NULL, detail = NULL WHERE player_id = p_player;
    DELETE FROM scores WHERE player_id = p_player;
    DELETE FROM tokens WHERE player_id = p_player;
    DELETE FROM throttles WHERE bucket IN (SELECT bucket FROM device_buckets(p_player, NULL));
    DELETE FROM players WHERE id = p_player;
$$;

-- Deletes one step's rows, as step_rows() chooses them. Returns whether the owner has none left there.
CREATE FUNCTION rows_erase(p_table text, p_cost text, p_owner uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_step record := step_rows(p_table, p_cost, p_owner);
    v_deleted bigint;
BEGIN
    IF v_step.tids IS NULL THEN
        RETURN true;
    END IF;
    EXECUTE format('DELETE FROM %I WHERE ctid = ANY ($1)', p_table) USING v_step.tids;
    -- The packer updates a slot without its owner's lock, and the row then has another ctid.
    GET DIAGNOSTICS v_deleted = ROW_COUNT;
    RETURN v_step.is_last AND v_deleted = cardinality(v_step.tids);
END $$;

-- One step of erasing a vault whose player is gone, which keeps no count right. Returns whether the
-- vault is gone too.
CREATE FUNCTION vault_erase_step(p_owner uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_table text;
    v_cost text;
BEGIN
    FOR v_table, v_cost IN VALUES
        ('slots', '1'),
        ('deaths', '1'),
        ('versions', '(pg_column_size(meta) + pg_column_size(paths) + pg_column_size(hashes)) / 1024'),
        ('file_pages', 'row_bytes / 1024'),
        ('retired_revs', 'pg_column_size(revs) / 1024'),
        ('idempotency_keys', 'pg_column_size(body) / 1024'),
        ('upload_holds', '1'),
        ('upload_chunks', 'length(bytes) / 1024'),
        ('uploads', '10')
    LOOP
        IF NOT rows_erase(v_table, v_cost, p_owner) THEN
            RETURN false;
        END IF;
    END LOOP;
    IF NOT contents_erase(p_owner) THEN
        RETURN false;
    END IF;
    DELETE FROM vaults WHERE id = p_owner;
    RETURN true;
END $$;

-- The owner's lock is held. It may also be a game, whose row has gone.
CREATE FUNCTION player_erase(p_player uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM player_remove(p_player);
    IF NOT vault_erase_step(p_player) THEN
        INSERT INTO discards VALUES (p_player, '');
    END IF;
END $$;

CREATE FUNCTION profile_delete(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate_despite_ban(p_credential, true);
    PERFORM player_erase(v_me.owner_id);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
