-- Most calls are plain: they only add to, raise or lower stats that the player already has, within the
-- rules and past no achievement's threshold. Any number of those can share each statement, as plain
-- writes do. Nothing here refuses: it leaves that call alone.

-- What one of a call's items would do. There is no row unless it is plain, and the only one for its stat.
CREATE FUNCTION plain_item(p_me caller, p_updates updates, p_number integer, p_times integer)
RETURNS TABLE (name text, scope text, before numeric, after numeric, total numeric, rule stat_rules)
LANGUAGE sql STABLE AS $$
    SELECT name, scope, before, after, total, rule
    FROM (SELECT *, total_by((rule).total, others_sum + after, least(others_min, after), greatest(others_max, after)) AS total
          FROM (SELECT name, scope, before, others_sum, others_min, others_max,
                       trim_scale(operate(operation, before, round(p_updates.stat_operands[p_number]::numeric, 6))) AS after,
                       (SELECT r FROM stat_rules r WHERE game = p_me.game AND r.name = item.name) AS rule
                FROM (SELECT p_updates.stat_names[p_number], p_updates.stat_scopes[p_number],
                             p_updates.stat_operations[p_number]) item (name, scope, operation),
                LATERAL (SELECT min(value) FILTER (WHERE s.scope = item.scope AND s.operation = item.operation) AS before,
                                coalesce(sum(value) FILTER (WHERE s.scope <> item.scope), 0) AS others_sum,
                                min(value) FILTER (WHERE s.scope <> item.scope) AS others_min,
                                max(value) FILTER (WHERE s.scope <> item.scope) AS others_max
                         FROM stats s WHERE player_id = p_me.owner_id AND s.name = item.name) stored
                WHERE before IS NOT NULL AND operation IN ('add', 'max', 'min') AND p_times BETWEEN 1 AND 10000
                  AND array_position(p_updates.stat_names, name) = p_number OFFSET 0) operated OFFSET 0) totalled
    WHERE fits_stat(after) AND fits_stat(others_sum + after) AND stat_fault(p_me, rule, before, after, p_times) IS NULL
      AND CASE WHEN (rule).name IS NULL THEN NOT is_strict(p_me.game)
               WHEN (rule).has_resetting_boards THEN false
               WHEN (rule).has_conditions THEN
                   achievements_crossed(p_me.game, name, scope, before, after) || achievements_crossed(
                       p_me.game, name, '', total_by((rule).total, others_sum + before, least(others_min, before),
                                                     greatest(others_max, before)), total) = '{}'
               ELSE true END
$$;

-- progress_post() and series_post() for several players' calls, with a row for each that it applied. A
-- call in a series must be its next. For ANY (ARRAY[...]) see versions_add().
CREATE FUNCTION progress_batch(p_calls progress_call[]) RETURNS TABLE (number integer, status integer, body text)
LANGUAGE plpgsql AS $$
DECLARE
    v_callers caller[] := locked_callers(ARRAY(SELECT credential FROM unnest(p_calls)));
    v_now_ms bigint := now_ms();
BEGIN
    RETURN QUERY
    WITH items AS (
        SELECT n, i, (me).owner_id, item.name, scope, before, after, total, (rule).board_numbers,
               (rule).board_scopes, (rule).board_signs
        FROM (SELECT n, v_callers[n] AS me, (p_calls[n]).updates, (p_calls[n]).series
              FROM generate_subscripts(p_calls, 1) n OFFSET 0) asked,
             generate_subscripts((updates).stat_names, 1) i,
             plain_item(me, updates, i, coalesce((series).stat_times[i], 1)) item
        WHERE cardinality((updates).stat_names) <= 32
          AND num_nonnulls((updates).unlocks, (updates).journal_names, (series).settings, (series).unless_key) = 0),
    plain AS (
        SELECT n, owner_id, (p_calls[n]).series, array_agg(stat_json(name, scope, after) ORDER BY i) AS shown
        FROM items GROUP BY n, owner_id HAVING count(*) = cardinality((p_calls[n]).updates.stat_names)),
    marked AS (
        UPDATE progress_series
        SET (mark, used_ms, first, stat_times, stat_operands, outcome)
            = ((series).last, v_now_ms, (series).first, (series).stat_times, (p_calls[n]).updates.stat_operands,
               no_outcome()),
            made_ms = (SELECT max(made_ms(series, v_now_ms, age_ms)) FROM unnest((series).stat_ages_ms) age_ms)
        FROM plain
        WHERE id = ANY (ARRAY[(series).id]) AND (player_id = owner_id AND mark = (series).first - 1) IS TRUE
        RETURNING n, left(progress_body(shown, NULL, NULL, '{}'), -1) || series_member(mark, made_ms, v_now_ms) AS body),
    applied AS (
        TABLE marked UNION ALL SELECT n, progress_body(shown, NULL, NULL, NULL) FROM plain WHERE (series).id IS NULL),
    changed AS (
        UPDATE stats s SET value = after, changed_at = clock_timestamp() FROM items
        WHERE player_id = ANY (ARRAY[owner_id]) AND s.name = items.name AND s.scope = items.scope AND after <> before
          AND n = ANY (ARRAY(SELECT n FROM applied))
        RETURNING ARRAY(
            SELECT score_set(owner_id, board_numbers[b], period_of('', NULL),
                             board_signs[b] * CASE board_scopes[b] WHEN '' THEN total ELSE after END, NULL,
                             clock_timestamp()) IS NULL
            FROM generate_subscripts(board_numbers, 1) b WHERE board_scopes[b] IN ('', s.scope)))
    SELECT n, 200, applied.body FROM applied;
END $$;
