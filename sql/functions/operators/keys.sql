-- Operators' keys: admin tokens, metrics tokens, and each game's server keys.

-- Orders the changes that could leave no admin token.
CREATE FUNCTION lock_keys() RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(hashtextextended('operator keys', 0)) $$;

CREATE FUNCTION key_of(p_credential credential) RETURNS operator_keys
LANGUAGE plpgsql AS $$
DECLARE
    v_key operator_keys;
BEGIN
    IF NOT p_credential.is_key THEN
        p_credential.game := NULL;
        PERFORM authenticate(p_credential);
        PERFORM refuse('forbidden', 'This call needs an admin token, not a player''s.');
    END IF;
    SELECT * INTO v_key FROM operator_keys WHERE secret_hash = p_credential.secret_hash;
    IF NOT FOUND THEN
        PERFORM refuse_token();
    END IF;
    RETURN v_key;
END $$;

-- Admits an admin token, or a server key of p_game (which may be null).
CREATE FUNCTION authenticate_operator(p_credential credential, p_game text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_key operator_keys := key_of(p_credential);
BEGIN
    IF v_key.kind = 'metrics' THEN
        PERFORM refuse('forbidden', 'A metrics token reaches only /metrics.');
    ELSIF v_key.kind = 'server' AND v_key.game IS DISTINCT FROM p_game THEN
        PERFORM refuse('forbidden', format('This key reaches only the game "%s", and none of its keys.',
                                           v_key.game));
    END IF;
END $$;

CREATE FUNCTION authenticate_metrics(p_credential credential) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('forbidden', 'This call needs an admin token or a metrics token.')
    FROM key_of(p_credential) WHERE kind = 'server'
$$;

-- The game that an operator's route names.
CREATE FUNCTION operator_game(p_credential credential) RETURNS games
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_operator(p_credential, p_credential.game);
    RETURN game_find(p_credential.game);
END $$;

-- An operator acts as the player that the request names, or else as the game that it names.
CREATE FUNCTION operator_as_owner(p_credential credential) RETURNS caller
LANGUAGE plpgsql AS $$
DECLARE
    v_game text := (SELECT game FROM players WHERE id = p_credential.player_id);
    v_owner uuid := p_credential.player_id;
BEGIN
    PERFORM authenticate_operator(p_credential,
                                  coalesce(p_credential.game, v_game, (key_of(p_credential)).game));
    IF v_owner IS NULL AND p_credential.game IS NULL THEN
        PERFORM refuse('forbidden', 'An operator''s key needs the header Save-Player: ID on this call.');
    ELSIF v_owner IS NULL THEN
        SELECT vault_id, id INTO v_owner, v_game FROM game_find(p_credential.game);
    ELSIF v_game IS NULL OR v_game <> p_credential.game THEN
        PERFORM refuse('player_not_found', 'The game has no player with this id.');
    END IF;
    RETURN ROW(v_owner, v_game, NULL, 'operator', true)::caller;
END $$;

-- Only an admin token manages keys: the server's own, or those of the game that the route names.
CREATE FUNCTION authenticate_admin(p_credential credential) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_operator(p_credential, NULL);
    IF p_credential.game IS NOT NULL THEN
        PERFORM game_find(p_credential.game);
    END IF;
END $$;

CREATE FUNCTION key_json(p_key operator_keys) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT to_json(shown)::text
    FROM (SELECT p_key.id, p_key.name, p_key.kind, p_key.game, rfc3339(p_key.created_at) AS created_at) shown
$$;

CREATE FUNCTION key_list(p_credential credential, p_limit integer, p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_admin(p_credential);
    RETURN answer(200, (
        SELECT page_of('keys', array_agg(key_json(k) ORDER BY name), array_agg(name ORDER BY name), p_limit)
        FROM operator_keys k
        WHERE game IS NOT DISTINCT FROM p_credential.game AND name > coalesce(p_after, '')));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION key_create(p_credential credential, p_name text, p_kind text, p_secret_hash bytea)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_key operator_keys;
BEGIN
    PERFORM authenticate_admin(p_credential);
    INSERT INTO operator_keys (name, kind, game, secret_hash)
    VALUES (p_name, p_kind, p_credential.game, p_secret_hash) ON CONFLICT DO NOTHING
    RETURNING * INTO v_key;
    IF NOT FOUND THEN
        PERFORM refuse('name_taken', format('There is already a key named "%s".', p_name));
    END IF;
    PERFORM audit(p_credential, p_credential.game, NULL, json_build_object('name', p_name, 'kind', p_kind));
    RETURN answer(201, key_json(v_key));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION key_delete(p_credential credential, p_id uuid) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_key operator_keys;
BEGIN
    PERFORM lock_keys();
    PERFORM authenticate_admin(p_credential);
    PERFORM audit(p_credential, game, NULL, json_build_object('name', name, 'kind', kind))
    FROM operator_keys WHERE id = p_id;
    DELETE FROM operator_keys WHERE id = p_id AND game IS NOT DISTINCT FROM p_credential.game
    RETURNING * INTO v_key;
    IF NOT FOUND THEN
        PERFORM refuse('key_not_found', 'There is no such key here.');
    END IF;
    -- A token that was also given as --admin-token has two names.
    DELETE FROM operator_keys WHERE secret_hash = v_key.secret_hash;
    INSERT INTO revoked_admin_tokens SELECT v_key.secret_hash WHERE v_key.kind = 'admin'
    ON CONFLICT DO NOTHING;
    IF NOT EXISTS (SELECT FROM operator_keys WHERE kind = 'admin') THEN
        PERFORM refuse('last_admin_token', 'This is the last admin token. Add another first.');
    END IF;
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION admin_token_store(p_name text, p_secret_hash bytea) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO operator_keys AS k (name, kind, secret_hash) VALUES (p_name, 'admin', p_secret_hash)
    ON CONFLICT (game, name) DO UPDATE SET kind = 'admin', secret_hash = p_secret_hash, created_at = now()
    WHERE k.secret_hash <> p_secret_hash
$$;

-- For the server's own command line, which needs no key.
CREATE FUNCTION admin_token_replace(p_name text, p_secret_hash bytea) RETURNS void
LANGUAGE sql AS $$
    SELECT admin_token_store(p_name, p_secret_hash);
    INSERT INTO audit_entries (key_name, action, detail)
    VALUES ('command line', 'new-token', json_build_object('name', p_name));
$$;
