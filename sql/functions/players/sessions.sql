-- Devices and their tokens.

CREATE FUNCTION key_as_owner(p_key_hash bytea) RETURNS uuid
LANGUAGE sql IMMUTABLE AS $$ SELECT encode(substr(p_key_hash, 1, 16), 'hex')::uuid $$;

-- Orders the sign-ins that bring one device key. It comes before any vault's lock. Those that find it
-- taken wait in a queue of their own, as if the key were a player.
CREATE FUNCTION lock_device_key(p_key_hash bytea) RETURNS boolean
LANGUAGE sql AS $$ SELECT lock_vault_or_requeue(key_as_owner(p_key_hash)) $$;

CREATE FUNCTION is_renamed(p_session sessions, p_device device) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(p_device.name, p_session.device) IS DISTINCT FROM p_session.device $$;

CREATE FUNCTION token_of(p_game games, p_player players, p_session sessions, p_hash bytea) RETURNS SETOF tokens
LANGUAGE sql STABLE AS $$
    SELECT p_player.id, p_hash, p_session.id, p_game.id, p_session.device, now(),
           CASE WHEN p_player.banned OR p_player.is_merging THEN '-infinity' ELSE renew_at END, expires_at
    FROM token_term(p_game)
$$;

-- A device keeps its 64 most recently used tokens. The rest go at one sign-in in 32, at random.
CREATE FUNCTION is_time_to_trim(p_token_hash bytea) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT get_byte(p_token_hash, 0) < 8 $$;

CREATE FUNCTION tokens_trim(p_player uuid, p_session uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM tokens WHERE player_id = p_player AND secret_hash = ANY (ARRAY(
        SELECT secret_hash FROM tokens WHERE player_id = p_player AND session_id = p_session
        ORDER BY last_seen DESC OFFSET 64));
END $$;

-- A sign-in's reply, to which C adds the token itself.
CREATE FUNCTION admitted_json(p_player players, p_session uuid, p_created boolean) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"session_id":"' || p_session || '","player":' || player_json(p_player) || ',"created":' || p_created || '}'
$$;

-- Issues a token for a session. p_session must be the row as it stands now.
CREATE FUNCTION session_admit(p_game games, p_session sessions, p_device device, p_created boolean)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_player players;
BEGIN
    SELECT * INTO v_player FROM players WHERE id = p_session.player_id;
    IF v_player.banned AND (p_device.merge OR NOT p_device.while_banned) THEN
        PERFORM refuse_banned();
    END IF;
    IF p_session.revoked OR is_renamed(p_session, p_device) THEN
        UPDATE sessions SET device = coalesce(p_device.name, device), revoked = false
        WHERE player_id = v_player.id AND id = p_session.id RETURNING * INTO p_session;
    END IF;
    INSERT INTO tokens SELECT * FROM token_of(p_game, v_player, p_session, p_device.token_hash);
    IF is_time_to_trim(p_device.token_hash) AND NOT p_created THEN
        PERFORM tokens_trim(v_player.id, p_session.id);
    END IF;
    RETURN answer(201, admitted_json(v_player, p_session.id, p_created), v_player.id::text);
END $$;

-- A player keeps 100 live sessions and 100 revoked ones. Those with no key make room first, and then
-- those that were used longest ago.
CREATE FUNCTION session_create(p_game text, p_player uuid, p_id uuid, p_device device, p_is_first boolean)
RETURNS sessions
LANGUAGE plpgsql AS $$
DECLARE
    v_session sessions;
BEGIN
    IF NOT p_is_first THEN
        PERFORM session_remove(p_player, id)
        FROM (SELECT id, row_number() OVER (PARTITION BY revoked
                                            ORDER BY key_hash IS NULL, coalesce(last_seen, s.created_at) DESC) AS n
              FROM sessions s LEFT JOIN live_sessions(p_player) USING (id) WHERE player_id = p_player) ranked
        WHERE n >= 100;
    END IF;
    INSERT INTO sessions (player_id, id, game, key_hash, device)
    VALUES (p_player, p_id, p_game, p_device.key_hash, p_device.name) RETURNING * INTO v_session;
    RETURN v_session;
END $$;

CREATE FUNCTION session_remove(p_player uuid, p_session uuid) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM tokens WHERE player_id = p_player AND session_id = p_session;
    DELETE FROM sessions WHERE player_id = p_player AND id = p_session;
$$;

-- Signs devices out and retires their keys. A pairing code that one of them made dies with it.
CREATE FUNCTION sessions_revoke(p_player uuid, p_sessions uuid[]) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM tokens WHERE player_id = p_player AND session_id = ANY (p_sessions);
    UPDATE sessions SET revoked = true WHERE player_id = p_player AND id = ANY (p_sessions);
    DELETE FROM pairing_codes WHERE player_id = p_player;
$$;

CREATE FUNCTION sessions_revoke_others(p_player uuid, p_kept uuid) RETURNS void
LANGUAGE sql AS $$
    SELECT sessions_revoke(p_player, ARRAY(
        SELECT id FROM sessions WHERE player_id = p_player AND id IS DISTINCT FROM p_kept))
$$;

-- The devices that can still reach the account, by their key or by a token.
CREATE FUNCTION live_sessions(p_player uuid)
RETURNS TABLE (id uuid, device text, created_at timestamptz, last_seen timestamptz, last_refused json)
LANGUAGE sql STABLE AS $$
    SELECT s.id, s.device, s.created_at, t.last_seen, s.last_refused
    FROM sessions s
    JOIN (SELECT session_id, max(last_seen) AS last_seen, max(expires_at) AS expires_at
          FROM tokens WHERE player_id = p_player GROUP BY session_id) t ON t.session_id = s.id
    WHERE s.player_id = p_player AND (s.key_hash IS NOT NULL OR t.expires_at > now())
$$;

CREATE FUNCTION session_list(p_credential credential, p_limit integer, p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_items text[];
    v_keys text[];
BEGIN
    v_me := authenticate(p_credential);
    SELECT array_agg(to_json(shown)::text ORDER BY key), array_agg(key ORDER BY key)
    INTO v_items, v_keys
    FROM live_sessions(v_me.owner_id) s,
         LATERAL (SELECT (rfc3339(s.created_at) || s.id) COLLATE "C" AS key) ordered,
         LATERAL (SELECT s.id, s.device, s.id IS NOT DISTINCT FROM v_me.session_id AS current,
                         rfc3339(s.created_at) AS created_at, rfc3339(s.last_seen) AS last_seen,
                         s.last_refused) shown
    WHERE key > coalesce(p_after, '');
    RETURN answer(200, page_of('sessions', v_items, v_keys, p_limit));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION session_delete(p_credential credential, p_session text, p_abandon boolean)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_session uuid;
BEGIN
    v_me := authenticate_writer(p_credential);
    SELECT id INTO v_session FROM live_sessions(v_me.owner_id)
    WHERE id::text = CASE p_session WHEN 'current' THEN v_me.session_id::text ELSE lower(p_session) END;
    IF NOT FOUND THEN
        PERFORM refuse('session_not_found', 'No such session. GET /v1/sessions lists them.');
    END IF;
    IF NOT p_abandon AND (SELECT is_guest(p) FROM players p WHERE id = v_me.owner_id)
       AND NOT EXISTS (SELECT FROM live_sessions(v_me.owner_id) WHERE id <> v_session) THEN
        PERFORM refuse('last_device', 'This is a guest''s last device: signing it out would lose '
            'the saves. Set a username and password first, or repeat with ?abandon=true.');
    END IF;
    PERFORM sessions_revoke(v_me.owner_id, ARRAY[v_session]);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
