-- What an operator does for one player that the player can't: ban, rename and link.

-- What to call a player in an operator's lists. Null if there is no such player.
CREATE FUNCTION player_name(p_player uuid) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT shown_name(id, coalesce(display_name, username, external_id)) FROM players WHERE id = p_player);
END $$;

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
    PERFORM search_update(p_player);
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
