-- What an operator does for one player that the player can't: find, ban and link.

CREATE FUNCTION support_json(p_player uuid) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT json_join(player_json(p), to_json(more)::text) FROM players p, LATERAL (
        SELECT p.banned, p.hidden, p.name_locked, p.external_id, identities_json(p_player) AS identities,
               (SELECT rfc3339(max(last_seen)) FROM tokens WHERE player_id = p_player) AS last_seen,
               (SELECT used_bytes FROM vaults WHERE id = p_player) AS stored_bytes,
               count(*) FILTER (WHERE is_live(s)) AS slots, coalesce(sum(conflicts), 0) AS conflicts
        FROM slots s WHERE owner_id = p_player) more WHERE p.id = p_player);
END $$;

-- The players whose id, username, display name or external id starts with the text, or whose identity
-- is the text (7656... or steam:7656...), with the key that orders each. p_folded is the text without case or Unicode form. A player who matches in
-- several ways is listed for the first.
CREATE FUNCTION players_matching(p_game text, p_text text, p_folded text, p_after text[], p_limit integer)
RETURNS TABLE (id uuid, key text[])
LANGUAGE sql STABLE AS $$
    WITH q AS NOT MATERIALIZED (
        SELECT CASE WHEN p_text ~* '^[0-9a-f]{4}[0-9a-f-]{0,32}$' AND length(replace(p_text, '-', '')) <= 32
                    THEN replace(p_text, '-', '') END AS digits,
               coalesce(p_after[1], '0') AS way, chr(1114111) AS beyond)
    SELECT id, key FROM q, LATERAL (
        (SELECT id, ARRAY['1', '', id::text] AS key FROM players
         WHERE way <= '1' AND game || '' = p_game
           AND id BETWEEN rpad(digits, 32, '0')::uuid AND rpad(digits, 32, 'f')::uuid
           AND (way < '1' OR id > p_after[3]::uuid) ORDER BY id LIMIT p_limit)
        UNION ALL
        (SELECT id, ARRAY['2', username_key, id::text] FROM players
         WHERE way <= '2' AND game = p_game AND username_key BETWEEN p_folded AND p_folded || beyond
           AND username_key > CASE way WHEN '2' THEN p_after[2] ELSE '' END
         ORDER BY username_key LIMIT p_limit)
        UNION ALL
        (SELECT id, ARRAY['3', external_id, id::text] FROM players
         WHERE way <= '3' AND game = p_game AND external_id BETWEEN p_text AND p_text || beyond
           AND external_id > CASE way WHEN '3' THEN p_after[2] ELSE '' END
           AND starts_with(username_key, p_folded) IS NOT TRUE ORDER BY external_id LIMIT p_limit)
        UNION ALL
        (SELECT id, ARRAY['4', display_key, id::text] FROM players
         WHERE way <= '4' AND game = p_game AND display_key <= p_folded || beyond
           AND (display_key, id) > (CASE way WHEN '4' THEN p_after[2] ELSE p_folded END,
                                    CASE way WHEN '4' THEN p_after[3]::uuid ELSE nil_id() END)
           AND (starts_with(username_key, p_folded) OR starts_with(external_id, p_text)) IS NOT TRUE
         ORDER BY display_key, id LIMIT p_limit)
        UNION ALL
        (SELECT DISTINCT p.id, ARRAY['5', '', p.id::text]
         FROM (VALUES (NULL, p_text), (lower(split_part(p_text, ':', 1)), substring(p_text FROM ':(.*)'))) w (provider, subject)
         JOIN identities i ON i.game = p_game AND i.subject = w.subject AND i.provider = coalesce(w.provider, i.provider)
         JOIN players p ON p.id = i.player_id
         WHERE (way < '5' OR p.id > p_after[3]::uuid)
           AND (starts_with(username_key, p_folded) OR starts_with(external_id, p_text)
                OR starts_with(display_key, p_folded)) IS NOT TRUE
         ORDER BY p.id LIMIT p_limit)) found
    LIMIT p_limit
$$;

-- With no text, the newest players.
CREATE FUNCTION player_search(p_credential credential, p_text text, p_folded text, p_limit integer,
                              p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_after text[] := p_after::text[];
    v_items text[];
    v_keys text[];
BEGIN
    PERFORM operator_game(p_credential);
    IF p_text IS NULL THEN
        SELECT array_agg(support_json(id)), array_agg(ARRAY[created_at::text, id::text]::text)
        INTO v_items, v_keys
        FROM (SELECT id, created_at FROM players
              WHERE game = p_credential.game AND (created_at, id)
                    < (coalesce(v_after[1]::timestamptz, 'infinity'), coalesce(v_after[2]::uuid, nil_id()))
              ORDER BY created_at DESC, id DESC LIMIT p_limit + 1) newest;
    ELSE
        SELECT array_agg(support_json(id)), array_agg(key::text) INTO v_items, v_keys
        FROM players_matching(p_credential.game, p_text, p_folded, v_after, p_limit + 1);
    END IF;
    RETURN answer(200, page_of('players', v_items, v_keys, p_limit));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION player_get(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    RETURN answer(200, support_json((authenticate(p_credential)).owner_id));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION player_link(p_player uuid, p_external_id text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE players SET external_id = p_external_id WHERE id = p_player;
EXCEPTION WHEN unique_violation THEN
    PERFORM refuse('name_taken', 'Another player has this external_id.');
END $$;

-- A null flag changes nothing.
CREATE FUNCTION player_update(p_credential credential, p_banned boolean, p_hidden boolean, p_name_locked boolean,
                              p_relinks boolean, p_external_id text,
                              p_renames boolean, p_display_name text, p_display_key text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_player uuid;
BEGIN
    v_me := authenticate_writer(p_credential);
    v_player := v_me.owner_id;
    PERFORM audit_detail(json_strip_nulls(json_build_object(
        'banned', p_banned, 'hidden', p_hidden, 'name_locked', p_name_locked,
        'external_id', CASE WHEN p_relinks THEN coalesce(p_external_id, '') END,
        'display_name', CASE WHEN p_renames THEN coalesce(p_display_name, '') END)));
    PERFORM player_link(v_player, p_external_id) WHERE p_relinks;
    PERFORM display_name_set(v_me, p_display_name, p_display_key) WHERE p_renames;
    UPDATE players SET banned = coalesce(p_banned, banned), hidden = coalesce(p_hidden, hidden),
                       name_locked = coalesce(p_name_locked, name_locked) WHERE id = v_player;
    PERFORM scores_hide(v_player);
    UPDATE tokens SET renew_at = '-infinity' WHERE player_id = v_player AND p_banned IS NOT NULL;
    RETURN answer(200, support_json(v_player));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
