-- Keeping players' scores. A board that never resets mirrors a stat. One that resets applies the
-- same operations afresh in each period, to `parts`.

-- The first day of the period that holds a time. Periods are in UTC, and a week starts on Monday.
CREATE FUNCTION period_of(p_unit text, p_time timestamptz) RETURNS date
LANGUAGE sql STABLE AS $$
    SELECT CASE p_unit WHEN '' THEN date '1970-01-01' ELSE date_trunc(p_unit, p_time)::date END
$$;

-- A board keeps its 12 latest periods.
CREATE FUNCTION oldest_period(p_unit text) RETURNS date
LANGUAGE sql STABLE AS $$ SELECT period_of(p_unit, now() - ('11 ' || p_unit)::interval) $$;

-- A null key takes the player off the board. A tie goes to whoever got there first, so an unchanged
-- key keeps its time.
CREATE FUNCTION score_set(p_player uuid, p_board integer, p_period date, p_sort_key numeric,
                          p_parts jsonb, p_at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF p_sort_key IS NULL THEN
        DELETE FROM scores WHERE player_id = p_player AND board = p_board AND period = p_period;
        RETURN;
    END IF;
    UPDATE scores SET sort_key = p_sort_key, parts = p_parts,
                      reached_at = CASE WHEN sort_key = p_sort_key THEN reached_at ELSE p_at END
    WHERE player_id = p_player AND board = p_board AND period = p_period;
    IF NOT FOUND THEN
        INSERT INTO scores SELECT id, p_board, p_period, p_sort_key, p_at, banned OR hidden, p_parts
        FROM players WHERE id = p_player;
        DELETE FROM scores WHERE player_id = p_player AND board = p_board AND period < (
            SELECT oldest_period(nullif(period_unit, '')) FROM leaderboards WHERE number = p_board);
    END IF;
END $$;

-- After a player was banned or hidden, or that was undone.
CREATE FUNCTION scores_hide(p_player uuid) RETURNS void
LANGUAGE sql AS $$
    UPDATE scores s SET hidden = NOT s.hidden
    WHERE player_id = p_player AND s.hidden <> (SELECT banned OR p.hidden FROM players p WHERE id = p_player)
$$;

CREATE FUNCTION score_set_parts(p_player uuid, p_board leaderboards, p_period date, p_parts jsonb,
                                p_at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM score_set(p_player, p_board.number, p_period, p_board.sign * total_by(
                (SELECT total FROM stat_rules WHERE game = p_board.game AND name = p_board.stat),
                sum(value::numeric), min(value::numeric), max(value::numeric)), p_parts, p_at)
    FROM jsonb_each(p_parts);
END $$;

CREATE FUNCTION items_at(p_items stat_item[], p_places integer[]) RETURNS stat_item[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT p_items[place] FROM unnest(p_places) place);
END $$;

-- Repeats a stat's applied items for each board that resets, except those that were made in an
-- earlier period. p_scopes and p_values are the stat as it now stands.
CREATE FUNCTION scores_operate(p_me caller, p_rule stat_rules, p_items stat_item[], p_scopes text[],
                               p_values numeric[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_board leaderboards;
    v_period date;
    v_before jsonb;
    v_item_scopes text[];
    v_item stat_item;
    v_scopes text[]; -- those that the board's items change
    v_parts numeric[];
    v_at integer;
    v_value numeric;
BEGIN
    FOREACH v_item IN ARRAY p_items LOOP
        v_item_scopes := array_append(v_item_scopes, v_item.scope);
    END LOOP;
    FOR v_board IN SELECT * FROM leaderboards
                   WHERE game = p_me.game AND stat = p_rule.name AND is_active AND period_unit <> ''
                     AND (scope = '' OR scope = ANY (v_item_scopes)) LOOP
        v_period := period_of(v_board.period_unit, now());
        -- The || unpacks a long value once, not at each look.
        v_before := coalesce((SELECT parts || '{}' FROM scores WHERE player_id = p_me.owner_id
                              AND board = v_board.number AND period = v_period), '{}');
        v_scopes := '{}';
        v_parts := '{}';
        FOREACH v_item IN ARRAY CASE v_board.scope WHEN '' THEN p_items
                                     ELSE items_at(p_items, array_positions(v_item_scopes, v_board.scope)) END LOOP
            CONTINUE WHEN to_timestamp(v_item.made_ms / 1000.0) < v_period;
            v_at := coalesce(array_position(v_scopes, v_item.scope), cardinality(v_scopes) + 1);
            v_value := stat_number(operate(v_item.operation, coalesce(v_parts[v_at], (v_before -> v_item.scope)::numeric),
                                           v_item.operand));
            -- An operand that the stat ignored met none of its rules, so it can't rank above the stat.
            CONTINUE WHEN NOT fits_stat(v_value) OR v_item.operation IN ('min', 'max')
                AND v_value * v_board.sign < p_values[array_position(p_scopes, v_item.scope)] * v_board.sign;
            v_scopes[v_at] := v_item.scope;
            v_parts[v_at] := v_value;
        END LOOP;
        PERFORM score_set_parts(p_me.owner_id, v_board, v_period, v_before || jsonb_object_agg(scope, part),
                                clock_timestamp())
        FROM unnest(v_scopes, v_parts) changed (scope, part)
        WHERE part IS DISTINCT FROM (v_before -> scope)::numeric HAVING count(*) > 0;
    END LOOP;
END $$;

-- Puts a player on the boards as their stats stand. For a new board that resets, the operations of
-- this period are known only for the stats that began in it.
CREATE FUNCTION scores_rebuild(p_player uuid, p_game text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_board leaderboards;
    v_period date;
BEGIN
    FOR v_board IN
        SELECT * FROM leaderboards WHERE game = p_game AND is_active AND stat = ANY (ARRAY(
            SELECT DISTINCT name FROM stats WHERE player_id = p_player))
    LOOP
        v_period := period_of(v_board.period_unit, now());
        IF v_board.period_unit = '' THEN
            PERFORM score_set(p_player, v_board.number, v_period, v_board.sign * value, NULL, changed_at)
            FROM stat_value(p_player, p_game, v_board.stat, v_board.scope);
        ELSE
            PERFORM score_set_parts(p_player, v_board, v_period, coalesce((
                        SELECT parts FROM scores WHERE player_id = p_player AND board = v_board.number
                        AND period = v_period), '{}') || coalesce(jsonb_object_agg(scope, value), '{}'),
                        coalesce(max(changed_at), clock_timestamp()))
            FROM stats WHERE NOT v_board.is_complete AND player_id = p_player AND name = v_board.stat
              AND scope BETWEEN v_board.scope AND last_scope(v_board.scope) AND created_at >= v_period
              AND (SELECT coalesce(standard, 0) = 0 FROM stat_rules WHERE game = p_game AND name = v_board.stat);
        END IF;
    END LOOP;
END $$;

-- The guest's place in each period joins the account's, as the stat did. Parts that were set, not
-- added, must not sum to more than the merged stat. progress_catch_up() sees to the rest.
CREATE FUNCTION scores_merge(p_guest uuid, p_account uuid, p_game text) RETURNS void
LANGUAGE sql AS $$
    SELECT score_set_parts(p_account, b, s.period, (
               SELECT jsonb_object_agg(key, greatest(least(total, greatest(whole, highest)), least(whole, lowest)))
               FROM (SELECT key, min(value::numeric) AS lowest, max(value::numeric) AS highest,
                            sum(value::numeric) AS summed
                     FROM scores both_sides, jsonb_each(parts)
                     WHERE player_id IN (p_guest, p_account) AND board = b.number AND period = s.period
                     GROUP BY key) merged
               LEFT JOIN LATERAL (SELECT value AS whole, operation FROM stats
                                  WHERE player_id = p_account AND name = b.stat AND scope = key OFFSET 0) t ON true,
               total_by(merge_rule(r, operation), summed, lowest, highest) total), s.reached_at)
    FROM scores s JOIN leaderboards b ON b.number = s.board
    JOIN stat_rules r ON r.game = p_game AND r.name = b.stat
    WHERE s.player_id = p_guest AND b.period_unit <> '' AND b.is_active
$$;
