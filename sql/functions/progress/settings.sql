-- Settings. Only a player's changes are stored, so a default that changes reaches everyone else.

-- RFC 7396.
CREATE FUNCTION merge_patch(p_target jsonb, p_patch jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF jsonb_typeof(p_patch) IS DISTINCT FROM 'object' THEN
        RETURN coalesce(p_patch, p_target);
    END IF;
    RETURN (CASE WHEN jsonb_typeof(p_target) = 'object' THEN p_target ELSE '{}' END
            - ARRAY(SELECT jsonb_object_keys(p_patch)))
        || (SELECT coalesce(jsonb_object_agg(key, merge_patch(p_target -> key, value)), '{}')
            FROM jsonb_each(p_patch) WHERE value <> 'null');
END $$;

-- Completes "the settings ...", or is null.
CREATE FUNCTION settings_fault(p_settings jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_settings @? 'strict $.**{17}' THEN 'may be 16 levels deep'
                WHEN octet_length(p_settings::text) > 65536 THEN 'may be up to 65536 bytes' END
$$;

CREATE FUNCTION settings_json(p_player uuid, p_game text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT merge_patch(settings, (SELECT document FROM settings WHERE player_id = p_player))::text
    FROM game_documents WHERE game = p_game
$$;

CREATE FUNCTION settings_check(p_settings jsonb) RETURNS jsonb
LANGUAGE sql AS $$
    SELECT refuse('too_large', 'A player''s settings ' || fault || '.')
    FROM settings_fault(p_settings) fault WHERE fault IS NOT NULL;
    SELECT p_settings;
$$;

CREATE FUNCTION settings_patch(p_credential credential, p_key text, p_patch json) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_patch jsonb;
    v_fingerprint bytea;
    v_reply reply;
BEGIN
    v_me := authenticate_writer(p_credential);
    v_patch := settings_check(p_patch::jsonb);
    v_fingerprint := fingerprint(v_patch::text);
    v_reply := key_replay(v_me.owner_id, p_key, v_fingerprint);
    IF v_reply.status IS NULL THEN
        INSERT INTO settings AS s VALUES (v_me.owner_id, merge_patch(NULL, v_patch))
        ON CONFLICT (player_id) DO UPDATE SET document = settings_check(merge_patch(s.document, v_patch));
        PERFORM progress_changed(v_me.owner_id);
        v_reply := answer(200, progress_json(v_me.owner_id, v_me.game, 'settings'));
        PERFORM key_remember(v_me.owner_id, p_key, v_fingerprint, v_reply);
    END IF;
    RETURN v_reply;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, NULL, SQLERRM);
END $$;
