-- Games, and the document that configures each.

CREATE FUNCTION game_find(p_game text) RETURNS games
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_game games;
BEGIN
    SELECT * INTO v_game FROM games WHERE id = p_game;
    IF NOT FOUND THEN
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
RETURNS TABLE (section text, key text, standard bigint, lowest bigint, highest bigint)
LANGUAGE sql IMMUTABLE AS $$
    VALUES ('limits', 'file_bytes', 268435456, 1, 17179869184),
           ('limits', 'stored_bytes', 2147483648, 1, 1125899906842624),
           ('limits', 'upload_bytes', 1073741824, 0, 1125899906842624),
           ('limits', 'slots', 1000, 1, 100000),
           ('limits', 'files', 10000, 1, 50000),
           ('limits', 'tombstones', 1000, 1, 100000),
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

-- The JSON pointer of a member of the object at p_pointer.
CREATE FUNCTION pointer_to(p_pointer text, p_key text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT p_pointer || '/' || replace(replace(p_key, '~', '~0'), '/', '~1')
$$;

CREATE FUNCTION refuse_document(p_pointer text, p_fault text, p_code text DEFAULT 'invalid_game')
RETURNS void
LANGUAGE sql AS $$
    SELECT refuse(p_code, format('%s %s. The game is unchanged.', p_pointer, p_fault),
                  json_build_object('pointer', p_pointer))
$$;

-- The expect_ functions pass an absent value.
CREATE FUNCTION expect_type(p_value jsonb, p_pointer text, p_type text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse_document(p_pointer, format('must be a JSON %s', p_type))
    WHERE jsonb_typeof(p_value) <> p_type
$$;

CREATE FUNCTION expect_keys(p_object jsonb, p_pointer text, p_keys text[]) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_type(p_object, p_pointer, 'object');
    SELECT refuse_document(pointer_to(p_pointer, key),
                           'is not a known key; here the keys are ' || array_to_string(p_keys, ', '),
                           'unknown_field')
    FROM jsonb_object_keys(p_object) key WHERE key <> ALL (p_keys)
$$;

CREATE FUNCTION expect_whole_number(p_value jsonb, p_pointer text, p_lowest bigint, p_highest bigint)
RETURNS void
LANGUAGE sql AS $$
    SELECT refuse_document(p_pointer,
                           format('must be a whole number from %s to %s', p_lowest, p_highest))
    WHERE CASE WHEN jsonb_typeof(p_value) <> 'number' THEN true
               ELSE p_value::numeric % 1 <> 0
                    OR p_value::numeric NOT BETWEEN p_lowest AND p_highest END
$$;

-- Checks a document and stores it. Returns whether the game is new.
CREATE FUNCTION game_apply(p_game text, p_document json) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_document jsonb := p_document;
    v_row games;
    v_new boolean;
BEGIN
    PERFORM expect_keys(v_document, '', '{name,limits,history}');
    PERFORM expect_type(v_document -> 'name', '/name', 'string');
    PERFORM expect_keys(v_document -> section, '/' || section, array_agg(key))
    FROM game_numbers() GROUP BY section;
    PERFORM expect_whole_number(v_document -> section -> key, format('/%s/%s', section, key),
                                lowest, highest)
    FROM game_numbers();

    v_row := jsonb_populate_record(v_row, (
        SELECT jsonb_object_agg(section || '_' || key,
                                coalesce((v_document -> section -> key)::numeric::bigint, standard))
        FROM game_numbers()));
    v_row.id := p_game;

    PERFORM pg_advisory_xact_lock(hashtextextended('game ' || p_game, 0));
    SELECT vault_id INTO v_row.vault_id FROM games WHERE id = p_game;
    v_new := NOT FOUND;
    IF v_new THEN
        INSERT INTO vaults (id, game) VALUES (gen_random_uuid(), p_game)
        RETURNING id INTO v_row.vault_id;
    END IF;
    -- One statement replaces the row, so that what refers to it never sees it missing.
    WITH old AS (DELETE FROM games WHERE id = p_game RETURNING 1)
    INSERT INTO games SELECT (v_row).* FROM (SELECT count(*) FROM old) deleted_first;
    INSERT INTO game_documents VALUES (p_game, p_document)
    ON CONFLICT (game) DO UPDATE SET document = excluded.document;
    RETURN v_new;
END $$;

CREATE FUNCTION game_put(p_credential credential, p_document json) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_operator(p_credential, p_credential.game);
    RETURN answer(CASE WHEN game_apply(p_credential.game, p_document) THEN 201 ELSE 200 END, p_document::text);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION game_get(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_operator(p_credential, p_credential.game);
    PERFORM game_find(p_credential.game);
    RETURN answer(200, (SELECT document::text FROM game_documents WHERE game = p_credential.game));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Run at each start. A token that the operator gave replaces the one given last time; one that the
-- server drew is kept only if there is no admin token at all. Returns whether the token was kept.
CREATE FUNCTION server_prepare(p_token_hash bytea, p_is_given boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    LOCK operator_keys IN SHARE ROW EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM games WHERE id = 'default') THEN
        PERFORM game_apply('default', '{}');
    END IF;
    INSERT INTO operator_keys (name, secret_hash)
    SELECT CASE WHEN p_is_given THEN 'configured' ELSE 'first start' END, p_token_hash
    WHERE p_is_given OR NOT EXISTS (SELECT FROM operator_keys WHERE game IS NULL)
    ON CONFLICT (name) DO UPDATE SET secret_hash = excluded.secret_hash;
    RETURN FOUND;
END $$;
