-- A player's own account.

-- A guest's devices are their only way in.
CREATE FUNCTION is_guest(p_player players) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT p_player.username IS NULL AND p_player.external_id IS NULL AND NOT p_player.has_identity
$$;

-- The next players of a game, in the order they came, for jobs that visit them all.
CREATE FUNCTION players_after(p_game text, p_at timestamptz, p_id uuid, p_count integer)
RETURNS TABLE (ids uuid[], last_at timestamptz, last_id uuid, is_end boolean)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(array_agg(id ORDER BY id), '{}'), max(created_at),
           (array_agg(id ORDER BY created_at DESC, id DESC))[1], count(*) < p_count
    FROM (SELECT id, created_at FROM players
          WHERE game = p_game AND (created_at, id) > (coalesce(p_at, '-infinity'), coalesce(p_id, nil_id()))
          ORDER BY created_at, id LIMIT p_count) next
$$;

CREATE FUNCTION nil_id() RETURNS uuid
LANGUAGE sql IMMUTABLE AS $$ SELECT '00000000-0000-0000-0000-000000000000'::uuid $$;

CREATE FUNCTION player_json(p_player players) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN '{"id":"' || p_player.id || '","game":' || to_json(p_player.game)
        || ',"username":' || json_text(p_player.username)
        || ',"display_name":' || json_text(p_player.display_name)
        || ',"guest":' || is_guest(p_player)
        || ',"created_at":"' || rfc3339(p_player.created_at) || '"}';
END $$;

CREATE FUNCTION profile_json(p_player uuid) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT json_join(player_json(p), to_json(more)::text)
    FROM players p, LATERAL (
        SELECT to_json(used) AS usage, game_limits_json(game_of(p_player)) AS limits, p.name_locked
        FROM (SELECT used_bytes + uploaded_bytes AS stored_bytes,
                     unfinished_upload_bytes(p_player) AS upload_bytes,
                     live_slot_count(p_player) AS slots
              FROM vaults WHERE id = p_player) used) more
    WHERE p.id = p_player
$$;

CREATE FUNCTION profile_get(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    RETURN answer(200, profile_json((authenticate_despite_ban(p_credential, false)).owner_id));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION profile_update(p_credential credential, p_renames boolean, p_display_name text,
                               p_display_key text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate_writer(p_credential);
    PERFORM display_name_set(v_me, p_display_name, p_display_key) WHERE p_renames;
    RETURN answer(200, profile_json(v_me.owner_id));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION username_set(p_player uuid, p_username text, p_username_key text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE players SET username = p_username, username_key = p_username_key WHERE id = p_player;
    PERFORM search_update(p_player);
EXCEPTION WHEN unique_violation THEN
    PERFORM refuse('username_taken', 'Another player has this username. Sign in, or pick another.');
END $$;

-- Returns the hash that the old password must match (null for a first password, or for an
-- operator, who needs none), and pays for the guess.
CREATE FUNCTION credentials_challenge(p_credential credential, p_is_limited boolean,
                                      OUT problem text, OUT password_hash text, OUT is_first boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate(p_credential);
    SELECT CASE WHEN NOT v_me.is_operator THEN p.password_hash END, p.username IS NULL
    INTO password_hash, is_first FROM players p WHERE id = v_me.owner_id;
    PERFORM guess_take(bucket, allowance) FROM device_buckets(v_me.owner_id, v_me.session_id)
    WHERE p_is_limited AND NOT v_me.is_operator;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- p_old_hash is what credentials_challenge() returned, which the old password matched.
CREATE FUNCTION credentials_set(p_credential credential, p_old_hash text, p_username text,
                                p_username_key text, p_password_hash text, p_recovery_hashes bytea[])
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_player players;
BEGIN
    v_me := authenticate_writer(p_credential);
    SELECT * INTO v_player FROM players WHERE id = v_me.owner_id;
    IF v_player.password_hash IS DISTINCT FROM p_old_hash AND NOT v_me.is_operator THEN
        PERFORM refuse('wrong_password', 'The password has just changed. Send it as old_password.');
    END IF;
    PERFORM guess_forgive(bucket, allowance) FROM device_buckets(v_me.owner_id, v_me.session_id)
    WHERE NOT v_me.is_operator;
    PERFORM sessions_revoke_others(v_me.owner_id, v_me.session_id) WHERE v_player.username IS NOT NULL;
    PERFORM username_set(v_me.owner_id, p_username, p_username_key) WHERE p_username IS NOT NULL;
    UPDATE players SET password_hash = p_password_hash,
                       recovery_hashes = coalesce(p_recovery_hashes, recovery_hashes)
    WHERE id = v_me.owner_id RETURNING * INTO v_player;
    RETURN answer(200, '{"player":' || player_json(v_player) || '}');
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
