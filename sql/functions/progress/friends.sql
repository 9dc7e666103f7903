-- A leaderboard among some players. Each is looked up by key, so the board's size doesn't matter.

-- The caller and those of the given players who are on the board, ranked. `found_by` has the JSON
-- members that tell the client which of its friends a row is.
CREATE FUNCTION friends_ranked(p_me caller, p_board leaderboards, p_period date, p_friends friends)
RETURNS TABLE (rank bigint, player_id uuid, sort_key numeric, found_by text)
LANGUAGE sql STABLE AS $$
    SELECT row_number() OVER (ORDER BY sort_key, reached_at, id), id, sort_key, found_by
    FROM (SELECT id, concat(min(identity), min(external)) AS found_by FROM (
              SELECT unnest(p_friends.players || p_me.owner_id), NULL, NULL
              UNION ALL
              SELECT (SELECT player_id FROM identities i
                      WHERE game = p_me.game AND i.provider = asked.provider AND i.subject = asked.subject),
                     ',"identity":' || to_json(asked), NULL
              FROM unnest(p_friends.providers, p_friends.subjects) asked (provider, subject)
              UNION ALL
              SELECT (SELECT id FROM players WHERE game = p_me.game AND external_id = asked), NULL,
                     ',"external_id":' || to_json(asked)
              FROM unnest(p_friends.external_ids) asked) named (id, identity, external)
          GROUP BY id) friends,
         LATERAL (SELECT sort_key, reached_at FROM scores
                  WHERE player_id = id AND board = p_board.number AND period = p_period AND hidden IS NOT TRUE
                  OFFSET 0) score
$$;

CREATE FUNCTION friends_board_get(p_credential credential, p_id text, p_period text, p_around boolean,
                                  p_limit integer, p_after text, p_friends friends) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_board leaderboards;
    v_period date;
    v_entries text[];
    v_my_rank integer;
    v_skipped integer;
BEGIN
    v_me := authenticate(p_credential);
    v_board := board_find(v_me.game, p_id);
    v_period := period_find(v_board, p_period);
    SELECT array_agg(left(entry_json(rank, false, player_id, (SELECT display_name FROM players WHERE id = player_id),
                                     sort_key * v_board.sign), -1) || found_by || '}' ORDER BY rank),
           min(rank) FILTER (WHERE player_id = v_me.owner_id)
    INTO v_entries, v_my_rank FROM friends_ranked(v_me, v_board, v_period, p_friends);
    v_skipped := greatest(coalesce(p_after::smallint, CASE WHEN p_around THEN v_my_rank - 1 - p_limit / 2 END), 0);
    RETURN answer(200, json_join(board_json(v_board, v_period, v_entries[v_my_rank]), page_json(
        'entries', v_entries[v_skipped + 1 : v_skipped + p_limit],
        CASE WHEN cardinality(v_entries) > v_skipped + p_limit THEN cursor_after((v_skipped + p_limit)::text) END)));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
