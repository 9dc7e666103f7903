-- Who is calling, and the lock that orders an owner's writes.

-- Whatever changes an owner's rows takes this first. A player's lock comes before the game's, and
-- two players' locks go in the order of their ids. It is an advisory lock as that writes no WAL.
CREATE FUNCTION lock_vault(p_owner uuid) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(uuid_hash_extended(p_owner, 0)) $$;

CREATE FUNCTION lock_vault_shared(p_owner uuid) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock_shared(uuid_hash_extended(p_owner, 0)) $$;

CREATE FUNCTION refuse_token() RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('unauthorized', 'The token is unknown, expired or signed out. Sign in again.')
$$;

CREATE FUNCTION refuse_banned() RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('banned', 'This player is banned. Only the game''s operator can lift that.')
$$;

-- When a token that is used now must be renewed, and when it expires. Renewing only now and then
-- spares most loads a write. A ban makes every token due for renewal, where it is refused.
CREATE FUNCTION token_term(p_game games, OUT renew_at timestamptz, OUT expires_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT now() + least(p_game.limits_token_idle_seconds / 10.0, 60) * interval '1 second',
           now() + p_game.limits_token_idle_seconds * interval '1 second'
$$;

CREATE FUNCTION authenticate(p_credential credential) RETURNS caller
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_stale boolean;
BEGIN
    SELECT player_id, game, session_id, device, false, renew_at < now()
    INTO v_me.owner_id, v_me.game, v_me.session_id, v_me.device, v_me.is_operator, v_stale
    FROM tokens
    WHERE player_id = p_credential.player_id AND secret_hash = p_credential.secret_hash;

    IF v_stale IS NOT FALSE OR p_credential.is_key OR p_credential.game IS NOT NULL THEN
        IF p_credential.is_key OR p_credential.game IS NOT NULL THEN
            RETURN operator_as_owner(p_credential);
        END IF;
        PERFORM lock_vault(v_me.owner_id);
        UPDATE tokens
        SET last_seen = now(),
            (renew_at, expires_at) = (SELECT * FROM token_term(game_of(player_id)))
        WHERE player_id = p_credential.player_id AND secret_hash = p_credential.secret_hash
          AND expires_at > now() - p_credential.age_ms * interval '1 millisecond';
        IF NOT FOUND THEN
            PERFORM refuse_token();
        END IF;
        PERFORM refuse_banned() FROM players WHERE id = v_me.owner_id AND banned;
    END IF;
    RETURN v_me;
END $$;

-- The lock comes first, so that the caller can't be erased between the check and the write.
CREATE FUNCTION authenticate_writer(p_credential credential) RETURNS caller
LANGUAGE plpgsql AS $$
DECLARE
    v_locked text := lock_vault(p_credential.player_id);
    v_me caller := authenticate(p_credential);
BEGIN
    IF v_me.is_operator THEN
        PERFORM lock_vault(v_me.owner_id);
        PERFORM audit(p_credential, v_me.game, p_credential.player_id);
    END IF;
    RETURN v_me;
END $$;

-- Like refused(), and notes the refusal on the session, for answering "my save is gone".
-- Asking for missing content is a step of an ordinary upload, so it leaves no note.
CREATE FUNCTION write_refused(p_me caller, p_slot text, p_problem text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_vault(p_me.owner_id);
    UPDATE sessions
    SET last_refused = json_build_object('at', rfc3339(now()), 'slot', p_slot,
                                         'code', p_problem::json -> 'code',
                                         'detail', p_problem::json -> 'detail')
    WHERE player_id = p_me.owner_id AND id = p_me.session_id
      AND p_problem::json ->> 'code' <> 'missing_content';
    RETURN refused(p_problem);
END $$;

-- The same note, for a write that the server refused before it reached SQL.
CREATE FUNCTION refusal_note(p_credential credential, p_slot text, p_problem text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    RETURN write_refused(authenticate(p_credential), p_slot, p_problem);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Checks a token before the server takes or expands a large body, and says how large it may be.
CREATE FUNCTION write_admit(p_credential credential, OUT problem text, OUT owner_id uuid,
                            OUT file_bytes bigint, OUT write_bytes bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
BEGIN
    owner_id := (authenticate(p_credential)).owner_id;
    v_game := game_of(owner_id);
    file_bytes := v_game.limits_file_bytes;
    write_bytes := greatest(v_game.limits_file_bytes, v_game.limits_stored_bytes);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;
