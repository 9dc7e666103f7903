-- Deleting a game. It is closed at once, and a job then erases its players a few at a time.

CREATE FUNCTION game_delete(p_credential credential, p_confirmation text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_operator(p_credential, NULL);
    PERFORM lock_game(p_credential.game);
    PERFORM game_find(p_credential.game)
    WHERE NOT EXISTS (SELECT FROM games WHERE id = p_credential.game);
    IF lower(p_confirmation) IS DISTINCT FROM p_credential.game THEN
        PERFORM refuse('invalid_field', format('This erases the game and all of its players'' saves, for good. '
                                               'To go ahead, add confirm=%s.', p_credential.game));
    END IF;
    PERFORM audit(p_credential, p_credential.game, NULL, json_build_object('players', tally(p_credential.game, '')));
    UPDATE games SET deleting_since = 'infinity' WHERE id = p_credential.game AND deleting_since IS NULL;
    DELETE FROM operator_keys WHERE game = p_credential.game;
    RETURN answer(202, '{"id":' || to_json(p_credential.game) || ',"players":' || tally(p_credential.game, '') || '}');
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- The most stored bytes that one step erases.
CREATE FUNCTION erasure_step_bytes() RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT 32::bigint << 20 $$;

-- Takes one step of removing the saves of an owner who has too much to erase in one. Returns false
-- for any other owner. The caller holds the owner's lock.
CREATE FUNCTION vault_erase_step(p_owner uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_slot text;
BEGIN
    IF EXISTS (SELECT FROM discards WHERE owner_id = p_owner) THEN
        PERFORM discards_release(p_owner);
        RETURN true;
    END IF;
    SELECT name INTO v_slot FROM slots WHERE owner_id = p_owner
      AND (SELECT used_bytes FROM vaults WHERE id = p_owner) > erasure_step_bytes() LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM versions_remove(p_owner, v_slot, ARRAY(
        SELECT version FROM versions WHERE owner_id = p_owner AND slot = v_slot));
    DELETE FROM slots WHERE owner_id = p_owner AND name = v_slot;
    RETURN true;
END $$;

-- All that is left once the players have gone. The audit log keeps its entries.
CREATE FUNCTION game_erase(p_game games) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM rollbacks WHERE game = p_game.id;
    DELETE FROM surveys WHERE game = p_game.id;
    DELETE FROM tallies WHERE game = p_game.id;
    DELETE FROM leaderboards WHERE game = p_game.id;
    DELETE FROM thresholds WHERE game = p_game.id;
    DELETE FROM conditions WHERE game = p_game.id;
    DELETE FROM achievements WHERE game = p_game.id;
    DELETE FROM stat_rules WHERE game = p_game.id;
    DELETE FROM operator_keys WHERE game = p_game.id;
    DELETE FROM game_documents WHERE game = p_game.id;
    DELETE FROM games WHERE id = p_game.id;
    SELECT player_erase(p_game.vault_id);
$$;

-- A job, for p_game or with null for any.
CREATE FUNCTION deletion_step(p_game text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
    v_is_quiet boolean;
    v_player uuid;
    v_bytes bigint := 0;
BEGIN
    SELECT * INTO v_game FROM games WHERE deleting_since IS NOT NULL AND id = coalesce(p_game, id)
    ORDER BY random() LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF v_game.deleting_since = 'infinity' THEN
        UPDATE games SET deleting_since = statement_timestamp() WHERE id = v_game.id;
        RETURN true;
    END IF;
    -- A sign-in that found the game alive may be about to add a player.
    v_is_quiet := NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND application_name LIKE 'saveslot\_code\_%' AND xact_start < v_game.deleting_since);

    FOREACH v_player IN ARRAY (SELECT ids FROM players_after(v_game.id, NULL, NULL, 32)) LOOP
        PERFORM lock_vault(v_player);
        IF vault_erase_step(v_player) THEN
            RETURN true;
        END IF;
        v_bytes := v_bytes + coalesce((SELECT used_bytes + uploaded_bytes FROM vaults WHERE id = v_player), 0);
        PERFORM player_erase(v_player);
        EXIT WHEN v_bytes > erasure_step_bytes();
    END LOOP;
    IF v_player IS NOT NULL OR NOT v_is_quiet THEN
        RETURN v_player IS NOT NULL;
    END IF;
    PERFORM lock_vault(v_game.vault_id);
    PERFORM game_erase(v_game) WHERE NOT vault_erase_step(v_game.vault_id);
    RETURN true;
END $$;
