-- Reading a leaderboard. The order is (sort_key, reached_at, player_id). Updates bloat its index,
-- which the planner would then pass over for a sort of the whole board: hence enable_sort.

-- Exact among the first 10,000. Past those it comes from the sample that the index on scores holds,
-- so its cost hardly grows with the board.
CREATE FUNCTION score_rank(p_score scores, OUT rank bigint, OUT is_estimated boolean)
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_sampled bigint := (
        SELECT count(*) FROM scores
        WHERE board = p_score.board AND period = p_score.period AND NOT hidden
          AND player_id < '01000000-0000-0000-0000-000000000000'
          AND (sort_key, reached_at, player_id) < (p_score.sort_key, p_score.reached_at, p_score.player_id));
BEGIN
    -- 10,000 players have about 39 in the sample, and 100 less than once in 10^15.
    IF v_sampled < 100 THEN
        SELECT count(*) + 1 INTO rank FROM (
            SELECT FROM scores WHERE board = p_score.board AND period = p_score.period AND NOT hidden
              AND (sort_key, reached_at, player_id) < (p_score.sort_key, p_score.reached_at, p_score.player_id)
            ORDER BY sort_key, reached_at, player_id LIMIT 10100) ahead;
    END IF;
    -- The extra hundred keep a page that reaches back into the first 10,000 exact.
    is_estimated := coalesce(rank > 10100, true);
    IF is_estimated THEN
        rank := greatest(v_sampled * 256 + 1, 10101);
    END IF;
END $$;

CREATE FUNCTION entry_json(p_rank bigint, p_is_estimated boolean, p_player uuid, p_name text,
                           p_value numeric) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"rank":' || p_rank::text || ',"estimated":' || p_is_estimated::text || ',"player":{"id":"'
        || p_player::text || '","display_name":' || to_json(shown_name(p_player, p_name))::text
        || '},"value":' || p_value::text || '}'
$$;

-- The period that a query names: current, previous (or last), or any day in it.
CREATE FUNCTION period_find(p_board leaderboards, p_period text) RETURNS date
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_current date := period_of(p_board.period_unit, now());
    v_period date;
BEGIN
    IF p_period IS NULL OR p_period = 'current' THEN
        RETURN v_current;
    ELSIF p_board.period_unit = '' THEN
        PERFORM refuse('invalid_field', '"period" is for a leaderboard that resets, and this one doesn''t.');
    END IF;
    v_period := period_of(p_board.period_unit, CASE
        WHEN p_period IN ('previous', 'last') THEN v_current - 1
        -- A cast would fail on a day that doesn't exist.
        ELSE (SELECT v_current + days FROM generate_series(-366, 31) days
              WHERE to_char(v_current + days, 'YYYY-MM-DD') = p_period) END);
    IF (v_period BETWEEN oldest_period(p_board.period_unit) AND v_current) IS NOT TRUE THEN
        PERFORM refuse('invalid_field', '"period" must be current, previous, or a date such as '
                                        '2027-01-02 in one of the 12 latest periods.');
    END IF;
    RETURN v_period;
END $$;

-- The place p_count rows above a score, or the top of the board.
CREATE FUNCTION place_above(p_score scores, p_rank bigint, p_is_estimated boolean, p_count integer)
RETURNS board_place
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_place board_place;
BEGIN
    SELECT p_rank - p_count - 1, p_is_estimated, sort_key, reached_at, player_id INTO v_place
    FROM scores WHERE board = p_score.board AND period = p_score.period AND NOT hidden
      AND (sort_key, reached_at, player_id) < (p_score.sort_key, p_score.reached_at, p_score.player_id)
    ORDER BY sort_key DESC, reached_at DESC, player_id DESC OFFSET p_count LIMIT 1;
    RETURN v_place;
END $$;

CREATE FUNCTION board_page(p_board leaderboards, p_period date, p_limit integer, p_after board_place)
RETURNS text
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_entries text[];
    v_last text; -- the page's last row, as a board_place
BEGIN
    SELECT array_agg(entry_json(coalesce(p_after.rank, 0) + n, coalesce(p_after.is_estimated, false), player_id,
                                (SELECT display_name FROM players WHERE id = player_id),
                                CASE p_board.sign WHEN 1 THEN sort_key ELSE -sort_key END)),
           min(ROW(coalesce(p_after.rank, 0) + n, coalesce(p_after.is_estimated, false), sort_key, reached_at,
                   player_id)::text) FILTER (WHERE n = p_limit)
    INTO v_entries, v_last
    FROM (SELECT *, row_number() OVER (ROWS CURRENT ROW) AS n
          FROM (SELECT sort_key, reached_at, player_id FROM scores
                WHERE board = p_board.number AND period = p_period AND NOT hidden
                  AND (sort_key, reached_at, player_id)
                      > (coalesce(p_after.sort_key, '-infinity'), coalesce(p_after.reached_at, '-infinity'),
                         coalesce(p_after.player_id, nil_id()))
                ORDER BY sort_key, reached_at, player_id LIMIT p_limit + 1) page) ranked;
    RETURN page_json('entries', v_entries[:p_limit],
                     CASE WHEN cardinality(v_entries) > p_limit THEN cursor_after(v_last) END);
END $$;

-- Everyone asks for the first page, so the calls of one transaction share it: they had all arrived
-- before it was read. It is read again unless it shows the caller as p_entry, or if that is null, not at all.
CREATE FUNCTION board_top(p_board leaderboards, p_period date, p_limit integer, p_player uuid, p_entry text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_key text := concat_ws(' ', p_board.number, p_period, p_limit, '');
    v_kept text := current_setting('saveslot.board_top', true);
BEGIN
    IF (starts_with(v_kept, v_key)
        AND coalesce(strpos(v_kept, p_entry) > 0, strpos(v_kept, p_player::text) = 0, true)) IS NOT TRUE THEN
        v_kept := set_config('saveslot.board_top', v_key || board_page(p_board, p_period, p_limit, NULL), true);
    END IF;
    RETURN substr(v_kept, length(v_key) + 1);
END $$;

-- All of a reply but its page. p_me is the caller's entry, or null.
CREATE FUNCTION board_json(p_board leaderboards, p_period date, p_me text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"id":' || to_json(p_board.id)::text || ',"period":' || CASE p_board.period_unit WHEN '' THEN 'null'
            ELSE '{"start":"' || rfc3339(p_period) || '","end":"'
                 || rfc3339(p_period + ('1 ' || p_board.period_unit)::interval) || '"}' END
        || ',"complete":' || p_board.is_complete::text || ',"me":' || coalesce(p_me, 'null') || '}'
$$;

CREATE FUNCTION board_find(p_game text, p_id text) RETURNS leaderboards
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_board leaderboards;
BEGIN
    SELECT * INTO v_board FROM leaderboards WHERE game = p_game AND id = p_id AND is_active;
    IF NOT FOUND THEN
        PERFORM refuse('leaderboard_not_found', format('The game document has no leaderboard "%s".', p_id));
    END IF;
    RETURN v_board;
END $$;

CREATE FUNCTION leaderboard_json(p_player uuid, p_board leaderboards, p_period date, p_around boolean,
                                 p_limit integer, p_after board_place) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_mine scores;
    v_rank bigint;
    v_is_estimated boolean;
    v_me text;
BEGIN
    SELECT * INTO v_mine FROM scores
    WHERE player_id = p_player AND board = p_board.number AND period = p_period AND NOT hidden;
    IF FOUND THEN
        SELECT rank, is_estimated, entry_json(rank, is_estimated, p_player,
                   (SELECT display_name FROM players WHERE id = p_player), v_mine.sort_key * p_board.sign)
        INTO v_rank, v_is_estimated, v_me FROM score_rank(v_mine);
    END IF;
    IF FOUND AND p_around THEN
        p_after := place_above(v_mine, v_rank, v_is_estimated, p_limit / 2);
    END IF;

    RETURN json_join(
        board_json(p_board, p_period, v_me),
        CASE WHEN num_nulls(p_after) = 0 THEN board_page(p_board, p_period, p_limit, p_after)
             ELSE board_top(p_board, p_period, p_limit, p_player, CASE WHEN v_rank <= p_limit THEN v_me END) END);
END $$;

CREATE FUNCTION leaderboard_get(p_credential credential, p_id text, p_period text, p_around boolean,
                                p_limit integer, p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_board leaderboards;
BEGIN
    v_me := authenticate(p_credential);
    v_board := board_find(v_me.game, p_id);
    RETURN answer(200, leaderboard_json(v_me.owner_id, v_board, period_find(v_board, p_period),
                                        p_around AND p_after IS NULL, p_limit, p_after::board_place));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
