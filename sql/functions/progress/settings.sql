-- Settings. Only a player's changes are stored, so a default that changes reaches everyone else.

-- RFC 7396. Each side is taken apart once: looking keys up in a stored value would unpack it each time.
CREATE FUNCTION merge_patch(p_target jsonb, p_patch jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF jsonb_typeof(p_patch) IS DISTINCT FROM 'object' THEN
        RETURN coalesce(p_patch, p_target);
    END IF;
    RETURN (SELECT coalesce(jsonb_object_agg(key, CASE jsonb_typeof(patch.value)
                       WHEN 'object' THEN merge_patch(target.value, patch.value)
                       ELSE coalesce(patch.value, target.value) END), '{}')
            FROM jsonb_each(CASE jsonb_typeof(p_target) WHEN 'object' THEN p_target END) target
            FULL JOIN jsonb_each(p_patch) patch USING (key) WHERE patch.value IS DISTINCT FROM 'null');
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

CREATE FUNCTION refuse_settings(p_fault text) RETURNS void
LANGUAGE sql STRICT AS $$ SELECT refuse('too_large', 'A player''s settings ' || p_fault || '.') $$;

-- Applies a patch that was made at p_made_ms (null: just now), but for the keys that were chosen
-- later. Returns null, or the settings_fault() for which it changed nothing.
CREATE FUNCTION settings_apply(p_player uuid, p_patch jsonb, p_made_ms bigint) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_document jsonb;
    v_set_ms jsonb;
    v_fault text := settings_fault(p_patch);
BEGIN
    IF v_fault IS NOT NULL THEN
        RETURN v_fault;
    END IF;
    SELECT document, set_ms || '{}' INTO v_document, v_set_ms FROM settings WHERE player_id = p_player;
    SELECT merge_patch(v_document, coalesce(jsonb_object_agg(key, value), '{}')),
           coalesce(v_set_ms, '{}') || coalesce(jsonb_object_agg(
               key, greatest((v_set_ms -> key)::bigint, coalesce(p_made_ms, now_ms()))), '{}')
    INTO v_document, v_set_ms
    FROM jsonb_each(p_patch) WHERE ((v_set_ms -> key)::bigint > p_made_ms) IS NOT TRUE;
    v_fault := settings_fault(v_document);
    IF v_fault IS NOT NULL THEN
        RETURN v_fault;
    END IF;
    -- A removed key keeps its time, until such keys would take too much room.
    IF pg_column_size(v_set_ms) > 262144 THEN
        SELECT coalesce(jsonb_object_agg(key, value), '{}') INTO v_set_ms
        FROM jsonb_each(v_set_ms) WHERE v_document ? key;
    END IF;
    INSERT INTO settings VALUES (p_player, v_document, v_set_ms)
    ON CONFLICT (player_id) DO UPDATE SET document = excluded.document, set_ms = excluded.set_ms;
    PERFORM progress_changed(p_player);
    RETURN NULL;
END $$;

CREATE FUNCTION settings_patch(p_credential credential, p_key text, p_patch json) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_patch jsonb;
    v_write keyed_write;
BEGIN
    v_me := authenticate_writer(p_credential);
    v_patch := p_patch::jsonb;
    v_write := keyed_begin(v_me, p_key, v_patch::text);
    IF v_write.is_repeat THEN
        RETURN v_write.first_reply;
    END IF;
    PERFORM refuse_settings(settings_apply(v_me.owner_id, v_patch, NULL));
    RETURN keyed_end(v_write, answer(200, progress_json(v_me.owner_id, v_me.game, 'settings')));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, NULL, SQLERRM);
END $$;
