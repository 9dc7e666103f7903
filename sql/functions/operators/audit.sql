-- The audit log. An entry commits with the write that it records, so a refused one leaves none.

CREATE FUNCTION audit(p_credential credential, p_game text, p_player uuid, p_detail json DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_entries (key_id, key_name, game, action, player_id, target, detail)
    SELECT id, name, p_game, p_credential.action, p_player, p_credential.target, p_detail
    FROM key_of(p_credential);
END $$;

-- What a write did, if its route can do several things; otherwise null, and the route's own summary is
-- shown. It names no player, so an erasure keeps it.
CREATE FUNCTION audit_summary(p_action text, p_detail jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(words, '; ') FROM unnest(CASE
        WHEN p_action LIKE 'PATCH %' THEN ARRAY[
            CASE p_detail ->> 'banned' WHEN 'true' THEN 'Banned a player' WHEN 'false' THEN 'Lifted a ban' END,
            CASE p_detail ->> 'hidden' WHEN 'true' THEN 'Hid a player from the boards'
                                       WHEN 'false' THEN 'Put a player back on the boards' END,
            CASE WHEN p_detail ? 'display_name' THEN 'Renamed a player' END,
            CASE p_detail ->> 'name_locked' WHEN 'true' THEN 'Locked a name' WHEN 'false' THEN 'Unlocked a name' END,
            CASE WHEN p_detail ? 'external_id' THEN 'Changed an external id' END,
            CASE p_detail ->> 'pinned' WHEN 'true' THEN 'Pinned a version' WHEN 'false' THEN 'Unpinned a version' END]
        WHEN p_detail ->> 'purge' = 'true' THEN ARRAY['Purged all versions']
        WHEN p_detail ? 'resolves' THEN ARRAY['Settled a conflict']
        WHEN p_action LIKE '%/versions' THEN ARRAY[CASE
            WHEN p_detail ? 'template' THEN 'Started a slot from a template'
            WHEN p_detail ? 'from_slot' THEN 'Copied a version'
            WHEN p_detail ? 'from' THEN 'Restored a version' END]
        END) words
$$;

-- Adds detail to the entry that authenticate_writer() has just made for an operator's write.
CREATE FUNCTION audit_detail(p_detail json) RETURNS void
LANGUAGE sql AS $$
    UPDATE audit_entries SET detail = p_detail, summary = audit_summary(action, p_detail::jsonb)
    WHERE id = (SELECT currval('audit_entries_id_seq'))
$$;

-- Newest first: every entry, or those of the route's game, or those about one of its players.
CREATE FUNCTION audit_list(p_credential credential, p_player uuid, p_limit integer, p_after text,
                           p_summaries text)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_before bigint := coalesce(p_after::bigint, 9223372036854775807);
    v_summaries jsonb := p_summaries;
    v_ids bigint[];
BEGIN
    IF p_credential.game IS NULL THEN
        PERFORM authenticate_operator(p_credential, NULL);
        v_ids := ARRAY(SELECT id FROM audit_entries WHERE id < v_before ORDER BY id DESC LIMIT p_limit + 1);
    ELSE
        PERFORM operator_game(p_credential);
        v_ids := CASE WHEN p_player IS NULL
            THEN ARRAY(SELECT id FROM audit_entries
                       WHERE (game, id) < (p_credential.game, v_before) AND game >= p_credential.game
                       ORDER BY game DESC, id DESC LIMIT p_limit + 1)
            ELSE ARRAY(SELECT id FROM audit_entries
                       WHERE (player_id, id) < (p_player, v_before) AND player_id >= p_player
                       ORDER BY player_id DESC, id DESC LIMIT p_limit + 1) END;
    END IF;
    RETURN answer(200, (
        SELECT page_of('entries', array_agg(to_json(shown)::text), array_agg(id::text), p_limit)
        FROM (SELECT id, rfc3339(at) AS at, key_name AS key, key_id, game, player_id,
                     player_name(player_id), action,
                     coalesce(summary, v_summaries ->> action, action) AS summary, target, detail
              FROM audit_entries
              WHERE id = ANY (v_ids) AND (game = p_credential.game OR p_credential.game IS NULL)
              ORDER BY id DESC) shown));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
