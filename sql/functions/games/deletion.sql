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

-- Makes the game's tokens due for renewal, where they are refused. Only those that were used in the
-- last minute aren't due already. One that is locked is being renewed or deleted.
CREATE FUNCTION game_tokens_expire(p_game text) RETURNS void
LANGUAGE sql SET enable_seqscan = on AS $$
    UPDATE tokens SET renew_at = '-infinity' WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM tokens t WHERE game = p_game AND is_fresh(t) FOR UPDATE SKIP LOCKED))
$$;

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
        PERFORM game_tokens_expire(v_game.id);
        RETURN true;
    END IF;
    -- A sign-in that found the game alive may be about to add a player.
    v_is_quiet := NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND application_name LIKE 'saveslot\_code\_%' AND xact_start < v_game.deleting_since);

    FOREACH v_player IN ARRAY (SELECT ids FROM players_after(v_game.id, NULL, NULL, 32)) LOOP
        PERFORM lock_vault(v_player);
        -- It may have merged into another while we waited.
        CONTINUE WHEN NOT EXISTS (SELECT FROM players WHERE id = v_player);
        v_bytes := v_bytes + (SELECT used_bytes + uploaded_bytes FROM vaults WHERE id = v_player);
        PERFORM player_erase(v_player);
        EXIT WHEN v_bytes / 1024 > step_limit();
    END LOOP;
    IF v_player IS NOT NULL OR NOT v_is_quiet THEN
        RETURN v_player IS NOT NULL;
    END IF;
    PERFORM lock_vault(v_game.vault_id);
    PERFORM game_erase(v_game);
    RETURN true;
END $$;
