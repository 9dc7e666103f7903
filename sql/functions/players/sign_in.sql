-- The ways in: a device key, a password, a recovery code and a pairing code.
-- p_address is null when rate limits are off.

CREATE FUNCTION player_create(p_game text) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
    v_id uuid := gen_random_uuid();
BEGIN
    INSERT INTO vaults (id, game) VALUES (v_id, p_game);
    INSERT INTO players (id, game) VALUES (v_id, p_game);
    PERFORM tally_add(p_game, '{""}', 1);
    RETURN v_id;
END $$;

-- Locks the key, then its present owner and p_player, and returns the key's session if it has one.
CREATE FUNCTION device_claim(p_game text, p_key_hash bytea, p_player uuid) RETURNS sessions
LANGUAGE plpgsql AS $$
DECLARE
    v_locked boolean := lock_device_key(p_key_hash) IS NULL;
    v_owner uuid;
    v_session sessions;
BEGIN
    SELECT player_id INTO v_owner FROM sessions WHERE key_hash = p_key_hash AND game = p_game;
    v_locked := lock_vault_or_requeue(least(p_player, v_owner));
    IF p_player <> v_owner THEN
        v_locked := lock_vault_or_requeue(greatest(p_player, v_owner));
    END IF;
    -- It may have been signed out, merged or erased while we waited.
    IF FOUND THEN
        SELECT * INTO v_session FROM sessions WHERE key_hash = p_key_hash AND game = p_game;
    END IF;
    RETURN v_session;
END $$;

-- Signs a device in to a player who has proved who they are. p_former is from device_claim().
CREATE FUNCTION device_join(p_game games, p_player uuid, p_former sessions, p_device device,
                            p_created boolean) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    IF p_former.player_id = p_player THEN
        RETURN session_admit(p_game, p_former, p_device, p_created);
    ELSIF p_former.id IS NOT NULL THEN
        PERFORM session_remove(p_former.player_id, p_former.id);
        IF NOT p_former.revoked
           AND (SELECT is_guest(p) FROM players p WHERE id = p_former.player_id) THEN
            PERFORM guest_leave(p_former.player_id, p_player, p_device.merge);
        END IF;
    END IF;
    -- The session keeps its id, since that is how a guest's merged versions name their device.
    RETURN session_admit(p_game, session_create(p_game.id, p_player, coalesce(p_former.id, gen_random_uuid()),
                                                p_device, p_created), p_device, p_created);
END $$;

-- p_player may be the player whom the device had. A restore can lose a device's key, and keep its player.
CREATE FUNCTION sign_in_device(p_game text, p_device device, p_address text, p_create boolean, p_player uuid)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
    v_session sessions;
BEGIN
    v_game := game_find(p_game);
    v_session := device_claim(p_game, p_device.key_hash, NULL);
    IF coalesce(v_session.revoked, EXISTS (SELECT FROM players WHERE id = p_player AND game = v_game.id)) THEN
        PERFORM refuse('device_revoked',
                       'This device was signed out. Sign in with a password or a pairing code.',
                       (SELECT json_build_object('account', id) FROM players p
                        WHERE id = coalesce(v_session.player_id, p_player) AND NOT is_guest(p)));
    ELSIF v_session.id IS NOT NULL THEN
        RETURN session_admit(v_game, v_session, p_device, false);
    ELSIF NOT p_create THEN
        PERFORM refuse('unknown_device', 'No player has this device key. Sign in with a password '
            'or a pairing code, or leave out "create": false to start a new player.');
    END IF;
    PERFORM throttle_sign_up(v_game, p_address);
    RETURN device_join(v_game, player_create(p_game), NULL, p_device, true);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- sign_in_device() for several devices that return with nothing changed, with a row for each that it
-- admitted. It waits for no lock and refuses nothing: it leaves that sign-in alone.
CREATE FUNCTION sign_in_batch(p_calls sign_in_call[])
RETURNS TABLE (number integer, status integer, body text, tag text)
LANGUAGE plpgsql AS $$
DECLARE
    v_locked uuid[] := ARRAY(
        SELECT (SELECT player_id FROM (SELECT player_id FROM sessions s
                                       WHERE key_hash = (asked.device).key_hash AND s.game = asked.game OFFSET 0) found
                WHERE try_lock_vault(key_as_owner((asked.device).key_hash)) AND try_lock_vault(player_id))
        FROM unnest(p_calls) asked);
BEGIN
    RETURN QUERY
    WITH known AS (
        SELECT n, (device).token_hash, game, player, session
        FROM (SELECT n, (p_calls[n]).game AS game_id, (p_calls[n]).device
              FROM generate_subscripts(p_calls, 1) n WHERE v_locked[n] IS NOT NULL OFFSET 0) asked,
             LATERAL (SELECT s AS session, (SELECT g FROM games g WHERE id = s.game) AS game,
                             (SELECT p FROM players p WHERE id = s.player_id) AS player
                      FROM sessions s WHERE key_hash = (asked.device).key_hash AND s.game = game_id OFFSET 0) found
        WHERE (session).player_id = v_locked[n] AND NOT (session).revoked AND NOT is_renamed(session, device)
          AND NOT (player).banned AND (game).deleting_since IS NULL),
    issued AS (
        INSERT INTO tokens SELECT token.* FROM known, token_of(game, player, session, token_hash) token
        RETURNING CASE WHEN is_time_to_trim(secret_hash) THEN tokens_trim(player_id, session_id) END)
    SELECT n, 201, admitted_json(player, (session).id, false), (player).id::text FROM known;
END $$;

-- Pays for a registration before the server spends a password hash on it.
CREATE FUNCTION register_admit(p_game text, p_address text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM throttle_sign_up(game_find(p_game), p_address);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION register(p_game text, p_device device, p_username text, p_username_key text,
                         p_password_hash text, p_recovery_hashes bytea[]) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_former sessions;
    v_player uuid;
BEGIN
    v_former := device_claim(p_game, p_device.key_hash, NULL);
    v_player := player_create(p_game);
    PERFORM username_set(v_player, p_username, p_username_key);
    UPDATE players SET password_hash = p_password_hash, recovery_hashes = p_recovery_hashes
    WHERE id = v_player;
    RETURN device_join(game_find(p_game), v_player, v_former, p_device, true);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Pays for a guess at an account, and returns its password's hash (null if there is no account).
CREATE FUNCTION account_challenge(p_game text, p_device device, p_address text, p_username_key text,
                                  OUT problem text, OUT password_hash text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM game_find(p_game);
    PERFORM guess_take(bucket, allowance)
    FROM account_buckets(p_game, p_username_key, p_address, p_device.key_hash);
    SELECT p.password_hash INTO password_hash FROM players p
    WHERE game = p_game AND username_key = p_username_key;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- Follows account_challenge(). Without p_code_hash, p_password_hash is the hash that the password
-- matched (null if it didn't). With it, this is a reset, and p_password_hash is the new one.
CREATE FUNCTION sign_in_account(p_game text, p_device device, p_address text, p_username_key text,
                                p_password_hash text, p_code_hash bytea) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_player uuid := (SELECT id FROM players WHERE game = p_game AND username_key = p_username_key);
    v_former sessions := device_claim(p_game, p_device.key_hash, v_player);
    v_proved boolean := EXISTS (
        SELECT FROM players WHERE id = v_player
        AND CASE WHEN p_code_hash IS NULL THEN password_hash = p_password_hash
                 ELSE p_code_hash = ANY (recovery_hashes) END);
BEGIN
    PERFORM guess_forgive(bucket, allowance)
    FROM account_buckets(p_game, p_username_key, p_address, p_device.key_hash) WHERE v_proved;
    BEGIN
        IF NOT v_proved AND p_code_hash IS NULL THEN
            PERFORM refuse('invalid_credentials', 'The username or the password is wrong.');
        ELSIF NOT v_proved THEN
            PERFORM refuse('invalid_recovery_code',
                           'The username or the recovery code is wrong, or the code was used.');
        ELSIF p_code_hash IS NOT NULL THEN
            UPDATE players SET password_hash = p_password_hash,
                               recovery_hashes = array_remove(recovery_hashes, p_code_hash)
            WHERE id = v_player;
            PERFORM sessions_revoke_others(v_player, NULL);
            v_former := device_claim(p_game, p_device.key_hash, v_player);
        END IF;
        RETURN device_join(game_find(p_game), v_player, v_former, p_device, false);
    EXCEPTION WHEN SQLSTATE 'SS000' THEN
        RETURN refused(SQLERRM);
    END;
END $$;

-- A player has at most ten codes open; a further one replaces the one that expires first. An
-- operator's code lasts long enough for a support mail to be read.
CREATE FUNCTION pairing_code_create(p_credential credential, p_code_hash bytea) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_expires_at timestamptz := now() + CASE WHEN p_credential.is_key THEN interval '72 hours'
                                             ELSE interval '10 minutes' END;
BEGIN
    v_me := authenticate_writer(p_credential);
    DELETE FROM pairing_codes WHERE code_hash = ANY (ARRAY(
        SELECT code_hash FROM pairing_codes WHERE player_id = v_me.owner_id
        ORDER BY expires_at DESC OFFSET 9));
    INSERT INTO pairing_codes VALUES (p_code_hash, v_me.owner_id, v_expires_at);
    RETURN answer(201, '{"expires_at":"' || rfc3339(v_expires_at) || '"}');
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- The studio's back end vouches for the player.
CREATE FUNCTION sign_in_external(p_credential credential, p_device device, p_external_id text)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
    v_player uuid;
    v_former sessions;
    v_created boolean;
BEGIN
    v_game := operator_game(p_credential);
    PERFORM pg_advisory_xact_lock(hashtextextended(v_game.id || '/' || p_external_id, 0));
    v_player := (SELECT id FROM players WHERE game = v_game.id AND external_id = p_external_id);
    v_former := device_claim(v_game.id, p_device.key_hash, v_player);
    v_created := NOT EXISTS (SELECT FROM players WHERE id = v_player);
    IF v_created THEN
        v_player := player_create(v_game.id);
        PERFORM player_link(v_player, p_external_id);
    END IF;
    PERFORM audit(p_credential, v_game.id, v_player);
    RETURN device_join(v_game, v_player, v_former, p_device, v_created);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION sign_in_pairing(p_game text, p_device device, p_address text, p_code_hash bytea)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
    v_player uuid;
    v_former sessions;
BEGIN
    v_game := game_find(p_game);
    PERFORM guess_take('pairing ' || p_address, 10);
    SELECT p.id INTO v_player FROM pairing_codes c JOIN players p ON p.id = c.player_id
    WHERE c.code_hash = p_code_hash AND c.expires_at > now() AND p.game = p_game;
    PERFORM guess_forgive('pairing ' || p_address, 10) WHERE v_player IS NOT NULL;
    -- This block's refusals leave the guess paid for.
    BEGIN
        v_former := device_claim(p_game, p_device.key_hash, v_player);
        DELETE FROM pairing_codes WHERE code_hash = p_code_hash AND player_id = v_player;
        IF NOT FOUND THEN
            PERFORM refuse('invalid_pairing_code', 'The pairing code is wrong, used or expired. '
                'Get a new one on a device that is signed in.');
        END IF;
        RETURN device_join(v_game, v_player, v_former, p_device, false);
    EXCEPTION WHEN SQLSTATE 'SS000' THEN
        RETURN refused(SQLERRM);
    END;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
