-- Who is calling, and the lock that orders an owner's writes.

-- Whatever changes an owner's rows takes this first. A player's lock comes before the game's, and
-- two players' locks go in the order of their ids. It is an advisory lock as that writes no WAL.
CREATE FUNCTION lock_vault(p_owner uuid) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(uuid_hash_extended(p_owner, 0)) $$;

CREATE FUNCTION try_lock_vault(p_owner uuid) RETURNS boolean
LANGUAGE sql AS $$ SELECT pg_try_advisory_xact_lock(uuid_hash_extended(p_owner, 0)) $$;

-- Two owners' locks; either may be null. The result means nothing: see authenticate().
CREATE FUNCTION lock_vaults(p_one uuid, p_other uuid) RETURNS boolean
LANGUAGE sql AS $$
    SELECT lock_vault(least(p_one, p_other)) IS NULL OR lock_vault(greatest(p_one, p_other)) IS NULL
$$;

-- From here on, the transaction takes locks in no order, so it gives way to whoever holds one.
CREATE FUNCTION locks_time_out() RETURNS text
LANGUAGE sql AS $$ SELECT set_config('lock_timeout', '50ms', true) $$;

-- A sign-in is in no player's queue, since it finds its player here. So on the quick lane it doesn't
-- wait for their lock. The server takes this refusal to mean: run it again, in that player's queue.
CREATE FUNCTION lock_vault_or_requeue(p_owner uuid) RETURNS boolean
LANGUAGE sql AS $$
    SELECT CASE WHEN p_owner IS NULL OR try_lock_vault(p_owner) THEN true
                WHEN current_setting('saveslot.is_quick', true) = '1'
                THEN refuse('player_locked', p_owner::text) IS NULL
                ELSE lock_vault(p_owner) IS NULL END
$$;

CREATE FUNCTION lock_vault_shared(p_owner uuid) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock_shared(uuid_hash_extended(p_owner, 0)) $$;

CREATE FUNCTION refuse_token() RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('unauthorized', 'The token is unknown, expired or signed out. Sign in again.')
$$;

CREATE FUNCTION refuse_banned() RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('banned', 'This player is banned. Only the game''s operator can lift that. '
                            'They can still export and erase their data.')
$$;

-- When a token that is used now must be renewed, and when it expires. Renewing only now and then
-- spares most loads a write. A ban makes every token due for renewal, where it is refused.
CREATE FUNCTION token_term(p_game games) RETURNS TABLE (renew_at timestamptz, expires_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT now() + least(p_game.limits_token_idle_seconds / 10.0, 60) * interval '1 second',
           now() + p_game.limits_token_idle_seconds * interval '1 second'
$$;

-- A token that is not due for renewal.
CREATE FUNCTION is_fresh(p_token tokens) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT p_token.renew_at >= now() $$;

-- A player's own request, with a fresh token.
CREATE FUNCTION needs_no_check(p_credential credential, p_token tokens) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT is_fresh(p_token) AND NOT p_credential.is_key AND p_credential.game IS NULL $$;

-- Those of a batch's requests whose tokens are fresh, by their numbers in it.
CREATE FUNCTION fresh_callers(p_players uuid[], p_secret_hashes bytea[])
RETURNS TABLE (number integer, owner_id uuid, game text)
LANGUAGE sql STABLE AS $$
    SELECT number, player_id, game FROM generate_subscripts(p_players, 1) number, LATERAL (
        SELECT player_id, game FROM tokens t
        WHERE player_id = p_players[number] AND secret_hash = p_secret_hashes[number] AND is_fresh(t)
        OFFSET 0) token
$$;

-- Takes the locks of a batch of writers, without waiting. A caller is null if the lock was taken or
-- the token needs a closer look.
CREATE FUNCTION locked_callers(p_credentials credential[]) RETURNS caller[]
LANGUAGE plpgsql AS $$
DECLARE
    v_is_locked boolean[] := ARRAY(SELECT try_lock_vault(player_id) FROM unnest(p_credentials));
BEGIN
    RETURN ARRAY(SELECT (SELECT caller_of(t) FROM tokens t
                         WHERE player_id = (credential).player_id AND secret_hash = (credential).secret_hash
                           AND needs_no_check(credential, t) AND v_is_locked[n])
                 FROM (SELECT n, p_credentials[n] FROM generate_subscripts(p_credentials, 1) n) asked (n, credential));
END $$;

-- An operator's key, or a token that is due for renewal or is no good.
CREATE FUNCTION authenticate_slowly(p_credential credential, p_me caller, p_writes boolean) RETURNS caller
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
BEGIN
    IF p_credential.is_key OR p_credential.game IS NOT NULL THEN
        p_me := operator_as_owner(p_credential);
        PERFORM lock_vault(p_me.owner_id), audit(p_credential, p_me.game, p_credential.player_id)
        WHERE p_writes;
        PERFORM refuse_while_merging(p_me.owner_id);
        RETURN p_me;
    END IF;
    PERFORM lock_vault(p_me.owner_id);
    v_game := game_of(p_me.owner_id);
    UPDATE tokens SET last_seen = now(), (renew_at, expires_at) = (SELECT * FROM token_term(v_game))
    WHERE player_id = p_credential.player_id AND secret_hash = p_credential.secret_hash
      AND expires_at > now() - p_credential.age_ms * interval '1 millisecond';
    IF NOT FOUND OR v_game.deleting_since IS NOT NULL THEN
        PERFORM refuse_token();
    END IF;
    PERFORM refuse_banned() FROM players WHERE id = p_me.owner_id AND banned;
    PERFORM refuse_while_merging(p_me.owner_id);
    RETURN p_me;
END $$;

-- A writer's lock comes first, so that it can't be erased between the check and the write. Taking
-- it in an expression costs less than PERFORM.
CREATE FUNCTION authenticate(p_credential credential, p_writes boolean DEFAULT false) RETURNS caller
LANGUAGE plpgsql AS $$
DECLARE
    v_locked boolean := p_writes AND lock_vault(p_credential.player_id) IS NOT NULL;
    v_token tokens;
BEGIN
    SELECT * INTO v_token FROM tokens
    WHERE player_id = p_credential.player_id AND secret_hash = p_credential.secret_hash;
    RETURN CASE WHEN needs_no_check(p_credential, v_token) THEN caller_of(v_token)
                ELSE authenticate_slowly(p_credential, caller_of(v_token), p_writes) END;
END $$;

CREATE FUNCTION authenticate_writer(p_credential credential) RETURNS caller
LANGUAGE sql AS $$ SELECT authenticate(p_credential, true) $$;

-- For the calls that a banned player may still make: to see, export and erase their account.
CREATE FUNCTION authenticate_despite_ban(p_credential credential, p_writes boolean) RETURNS caller
LANGUAGE plpgsql AS $$
DECLARE
    v_token tokens;
BEGIN
    IF NOT p_credential.is_key AND (SELECT banned FROM players WHERE id = p_credential.player_id) THEN
        PERFORM lock_vault(p_credential.player_id) WHERE p_writes;
        SELECT * INTO v_token FROM tokens
        WHERE player_id = p_credential.player_id AND secret_hash = p_credential.secret_hash AND expires_at > now();
        IF FOUND THEN
            RETURN caller_of(v_token);
        END IF;
    END IF;
    RETURN authenticate(p_credential, p_writes);
END $$;

CREATE FUNCTION caller_of(p_token tokens) RETURNS caller
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_token.player_id, p_token.game, p_token.session_id, p_token.device, false)::caller
$$;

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
