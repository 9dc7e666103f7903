-- Games, and the document that configures each.

CREATE FUNCTION game_find(p_game text) RETURNS games
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_game games;
BEGIN
    SELECT * INTO v_game FROM games WHERE id = p_game;
    IF NOT FOUND OR v_game.deleting_since IS NOT NULL THEN
        PERFORM refuse('game_not_found', format(
            'There is no game "%s". An operator adds one with PUT /v1/admin/games/{game}.', p_game));
    END IF;
    RETURN v_game;
END $$;

CREATE FUNCTION game_of(p_owner uuid) RETURNS games
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_game games;
BEGIN
    SELECT g.* INTO v_game FROM games g WHERE id = (SELECT game FROM vaults WHERE id = p_owner);
    RETURN v_game;
END $$;

-- The document's numbers. Each is also the column SECTION_KEY of games.
CREATE FUNCTION game_numbers()
RETURNS TABLE (section text, key text, by_default bigint, lowest bigint, highest bigint)
LANGUAGE sql IMMUTABLE AS $$
    VALUES ('limits', 'file_bytes', 268435456, 1, 17179869184),
           ('limits', 'stored_bytes', 2147483648, 1, 1125899906842624),
           ('limits', 'upload_bytes', 1073741824, 0, 1125899906842624),
           ('limits', 'slots', 1000, 1, 100000),
           ('limits', 'files', 10000, 1, 50000),
           ('limits', 'tombstones', 1000, 1, 100000),
           ('limits', 'progress_rows', 10000, 1, 1000000),
           ('limits', 'token_idle_seconds', 7776000, 1, 315360000),
           ('limits', 'signups_per_hour', 120, 1, 100000000),
           ('history', 'versions', 10, 0, 10000),
           ('history', 'hours', 24, 0, 10000),
           ('history', 'days', 30, 0, 10000),
           ('history', 'displaced', 20, 0, 10000),
           ('history', 'displaced_days', 30, 0, 3650)
$$;

CREATE FUNCTION game_limits_json(p_game games) RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT json_object_agg(key, to_jsonb(p_game) -> ('limits_' || key))
    FROM game_numbers() WHERE section = 'limits'
$$;

-- Orders the calls that create, change or delete a game.
CREATE FUNCTION lock_game(p_game text) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(hashtextextended('game ' || p_game, 0)) $$;

-- Checks a document and stores it. p_cleaned is the same with its names trimmed. Returns whether the
-- game is new.
CREATE FUNCTION game_apply(p_game text, p_document json, p_cleaned json) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_document jsonb := p_cleaned;
    v_row games;
    v_new boolean;
BEGIN
    PERFORM document_check(v_document);
    v_row := jsonb_populate_record(v_row, (
        SELECT jsonb_object_agg(section || '_' || key,
                                coalesce((v_document -> section -> key)::numeric::bigint, by_default))
        FROM game_numbers()));
    v_row.id := p_game;

    PERFORM lock_game(p_game);
    SELECT vault_id, deleting_since INTO v_row.vault_id, v_row.deleting_since FROM games WHERE id = p_game;
    v_new := NOT FOUND;
    IF v_row.deleting_since IS NOT NULL THEN
        PERFORM refuse('game_deleting', 'A game with this id is being deleted. Try again once it has gone.');
    ELSIF v_new THEN
        INSERT INTO vaults (id, game) VALUES (gen_random_uuid(), p_game)
        RETURNING id INTO v_row.vault_id;
        INSERT INTO games VALUES (v_row.*);
    ELSE
        EXECUTE (SELECT 'UPDATE games SET '
                        || string_agg(format('%1$I = ($1).%1$I', section || '_' || key), ', ')
                        || ' WHERE id = ($1).id' FROM game_numbers()) USING v_row;
    END IF;
    PERFORM definitions_apply(p_game, p_document, p_cleaned);
    PERFORM progress_changed(v_row.vault_id);
    RETURN v_new;
END $$;

CREATE FUNCTION game_put(p_credential credential, p_document json, p_cleaned json) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_operator(p_credential, p_credential.game);
    PERFORM audit(p_credential, p_credential.game, NULL);
    RETURN answer(CASE WHEN game_apply(p_credential.game, p_document, p_cleaned) THEN 201 ELSE 200 END,
                  p_document::text);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION game_get(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM operator_game(p_credential);
    RETURN answer(200, (SELECT document::text FROM game_documents WHERE game = p_credential.game));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- A server key sees only its own game.
CREATE FUNCTION game_list(p_credential credential, p_limit integer, p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_key operator_keys;
BEGIN
    v_key := key_of(p_credential);
    PERFORM authenticate_operator(p_credential, v_key.game);
    RETURN answer(200, (
        SELECT page_of('games', array_agg(to_json(shown)::text), array_agg(id), p_limit)
        FROM (SELECT game AS id, document ->> 'name' AS name, tally(game, '') AS players,
                     (SELECT deleting_since IS NOT NULL FROM games WHERE id = game) AS deleting
              FROM game_documents
              WHERE game > coalesce(p_after, '') AND game = coalesce(v_key.game, game)
              ORDER BY game LIMIT p_limit + 1) shown));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Run at each start. A token that the operator gave replaces the one given last time; one that the
-- server generated is kept only if there is no admin token at all. Returns whether the token was
-- kept.
CREATE FUNCTION server_prepare(p_token_hash bytea, p_is_given boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_keys();
    IF NOT EXISTS (SELECT FROM games WHERE id = 'default') THEN
        PERFORM game_apply('default', '{}', '{}');
    END IF;
    PERFORM admin_token_store(CASE WHEN p_is_given THEN 'configured' ELSE 'first start' END, p_token_hash)
    WHERE (p_is_given OR NOT EXISTS (SELECT FROM operator_keys WHERE kind = 'admin'))
      AND NOT EXISTS (SELECT FROM revoked_admin_tokens WHERE secret_hash = p_token_hash);
    RETURN FOUND;
END $$;
