-- Statistics. A value is exact: a 64-bit integer, or a decimal of six places in the same range.

CREATE FUNCTION stat_number(p_value numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$ SELECT trim_scale(round(p_value, 6)) $$;

CREATE FUNCTION fits_stat(p_value numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT p_value BETWEEN -9223372036854775808.0 AND 9223372036854775807.0 $$;

-- An operation's result. p_value is null if there is none yet.
CREATE FUNCTION operate(p_operation text, p_value numeric, p_operand numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE p_operation WHEN 'add' THEN coalesce(p_value, 0) + p_operand
                            WHEN 'max' THEN greatest(p_value, p_operand)
                            WHEN 'min' THEN least(p_value, p_operand)
                            ELSE p_operand END
$$;

-- Two values as one, by a stat's `total` rule (null is sum). A null value counts for nothing.
CREATE FUNCTION combine(p_total text, p_one numeric, p_other numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE p_total WHEN 'max' THEN greatest(p_one, p_other)
                        WHEN 'min' THEN least(p_one, p_other)
                        ELSE coalesce(trim_scale(p_one + p_other), p_one, p_other) END
$$;

-- Many values as one, from their aggregates. Only a merge can take a sum out of range.
CREATE FUNCTION total_by(p_total text, p_sum numeric, p_min numeric, p_max numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_total = 'max' THEN p_max WHEN p_total = 'min' THEN p_min
                WHEN fits_stat(p_sum) THEN trim_scale(p_sum)
                WHEN p_sum > 0 THEN 9223372036854775807 WHEN p_sum < 0 THEN -9223372036854775808 END
$$;

-- One scope's value or, for an empty scope, the total. Null if the player has none.
CREATE FUNCTION stat_value(p_player uuid, p_game text, p_name text, p_scope text)
RETURNS TABLE (value numeric, changed_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT total_by(min(r.total), sum(s.value), min(s.value), max(s.value)),
           -- A best value dates from when it was reached, and a sum from its last change.
           CASE min(r.total) WHEN 'max' THEN (array_agg(s.changed_at ORDER BY s.value DESC, s.changed_at))[1]
                             WHEN 'min' THEN (array_agg(s.changed_at ORDER BY s.value, s.changed_at))[1]
                             ELSE max(s.changed_at) END
    FROM stats s LEFT JOIN stat_rules r ON r.game = p_game AND r.name = p_name
    WHERE s.player_id = p_player AND s.name = p_name AND p_scope IN ('', s.scope)
$$;

-- Why a rule forbids a change, or null. With no rule, nothing does.
CREATE FUNCTION stat_fault(p_me caller, p_rule stat_rules, p_before numeric, p_after numeric)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p_rule.server_only AND NOT p_me.is_operator THEN 'is server_only'
        WHEN p_after = p_before THEN NULL
        WHEN p_after < p_rule.lowest THEN format('would be %s, below its min of %s', p_after, p_rule.lowest)
        WHEN p_after > p_rule.highest THEN format('would be %s, above its max of %s', p_after, p_rule.highest)
        WHEN p_rule.increment_only AND p_after < coalesce(p_before, 0) THEN 'is increment_only'
        WHEN abs(p_after - coalesce(p_before, 0)) > p_rule.max_change
            THEN format('would change by more than its max_change of %s', p_rule.max_change) END
$$;

CREATE FUNCTION is_strict(p_game text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT d.is_strict FROM game_documents d WHERE game = p_game);
END $$;

-- Applies all of a call's items for one stat, so that its scopes are read, and its total and boards
-- are worked out, only once. It fills in those items of `shown`, accounts for new rows in `room` (see
-- progress_room_take), and adds the achievements whose thresholds were crossed to `candidates`.
CREATE FUNCTION stat_update(p_me caller, p_updates updates, p_name text, p_place text,
                            INOUT shown text[], INOUT room bigint, INOUT candidates text[])
LANGUAGE plpgsql AS $$
DECLARE
    v_rule stat_rules;
    v_row tid;
    v_rows tid[]; -- where each scope's row is, which the player's lock keeps true
    v_scopes text[];
    v_values numeric[];
    v_sum numeric := 0;
    v_total_before numeric;
    v_total numeric;
    v_item integer;
    v_scope text;
    v_at integer;
    v_after numeric;
    v_fault text;
    v_changed text[]; -- scopes
    v_is_done boolean; -- an assignment costs less than PERFORM
BEGIN
    SELECT * INTO v_rule FROM stat_rules WHERE game = p_me.game AND name = p_name;
    FOR v_row, v_scope, v_after IN
        SELECT ctid, scope, value FROM stats WHERE player_id = p_me.owner_id AND name = p_name
    LOOP
        v_rows := array_append(v_rows, v_row);
        v_scopes := array_append(v_scopes, v_scope);
        v_values := array_append(v_values, v_after);
        v_sum := v_sum + v_after;
        v_total_before := combine(v_rule.total, v_total_before, v_after);
    END LOOP;

    FOREACH v_item IN ARRAY array_positions(p_updates.stat_names, p_name) LOOP
        v_scope := p_updates.stat_scopes[v_item];
        v_at := coalesce(array_position(v_scopes, v_scope), cardinality(v_scopes) + 1, 1);
        v_after := trim_scale(operate(p_updates.stat_operations[v_item], coalesce(v_values[v_at], v_rule.standard),
                                      round(p_updates.stat_operands[v_item]::numeric, 6)));
        v_sum := v_sum + v_after - coalesce(v_values[v_at], 0);
        v_fault := CASE
            WHEN v_rule.name IS NULL AND is_strict(p_me.game) THEN 'is not defined, and the game is strict'
            WHEN NOT fits_stat(v_after) OR NOT fits_stat(v_sum) AND coalesce(v_rule.total, 'sum') = 'sum'
                THEN 'would overflow 64 bits'
            WHEN v_at > 1000 AND v_values[v_at] IS NULL THEN 'has 1000 scopes already'
            ELSE stat_fault(p_me, v_rule, coalesce(v_values[v_at], v_rule.standard), v_after) END;
        IF v_fault IS NOT NULL THEN
            PERFORM refuse_update(p_place || '/stats/' || v_item - 1, format('the stat "%s" %s', p_name, v_fault));
        END IF;
        shown[v_item] := '{"name":' || to_json(p_name) || ',"scope":'
            || json_text(nullif(v_scope, '')) || ',"value":' || v_after || '}';
        CONTINUE WHEN v_after = v_values[v_at];

        v_row := v_rows[v_at];
        IF v_row IS NOT NULL THEN
            UPDATE stats SET value = v_after, changed_at = clock_timestamp() WHERE ctid = v_row
            RETURNING ctid INTO STRICT v_row;
        ELSE
            INSERT INTO stats VALUES (p_me.owner_id, p_name, v_scope, v_after) RETURNING ctid INTO v_row;
            room := progress_room_take(p_me, room, p_place || '/stats/' || v_item - 1);
            v_scopes[v_at] := v_scope;
        END IF;
        IF v_rule.has_conditions AND v_scope <> '' THEN
            candidates := candidates || achievements_crossed(p_me.game, p_name, v_scope, v_values[v_at], v_after);
        END IF;
        v_rows[v_at] := v_row;
        v_values[v_at] := v_after;
        v_changed := array_append(v_changed, v_scope);
    END LOOP;

    IF v_rule.has_resetting_boards THEN
        PERFORM scores_operate(p_me, v_rule, p_updates, v_scopes, v_values);
    END IF;
    IF v_changed IS NULL OR v_rule.name IS NULL THEN
        RETURN;
    ELSIF v_rule.total = 'sum' THEN
        v_total := trim_scale(v_sum);
    ELSE
        SELECT total_by(v_rule.total, NULL, min(value), max(value)) INTO v_total FROM unnest(v_values) value;
    END IF;
    IF v_rule.has_conditions THEN
        candidates := candidates || achievements_crossed(p_me.game, p_name, '', v_total_before, v_total);
    END IF;
    FOR i IN 1 .. cardinality(v_rule.board_numbers) LOOP
        v_scope := v_rule.board_scopes[i];
        CONTINUE WHEN v_scope <> '' AND v_scope <> ALL (v_changed);
        v_is_done := score_set(p_me.owner_id, v_rule.board_numbers[i], period_of('', NULL),
            v_rule.board_signs[i] * CASE v_scope WHEN '' THEN v_total
                                                 ELSE v_values[array_position(v_scopes, v_scope)] END,
            NULL, clock_timestamp()) IS NOT NULL;
    END LOOP;
END $$;

CREATE FUNCTION stats_json(p_player uuid, p_game text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce('{' || string_agg(
        to_json(name) || ':{"total":' || total || ',"scopes":{' || coalesce(scopes, '') || '}}',
        ',' ORDER BY name) || '}', '{}')
    FROM (SELECT s.name,
                 total_by((SELECT total FROM stat_rules WHERE game = p_game AND name = s.name),
                          sum(value), min(value), max(value)) AS total,
                 string_agg(to_json(scope) || ':' || value, ',') FILTER (WHERE scope <> '') AS scopes
          FROM stats s WHERE player_id = p_player GROUP BY s.name
          UNION ALL
          SELECT name, standard, NULL FROM stat_rules r
          WHERE game = p_game AND standard IS NOT NULL
            AND (SELECT true FROM stats WHERE player_id = p_player AND name = r.name LIMIT 1) IS NULL) shown
$$;

-- Both sides of a sum began at the default, which must count once. A merge can't be refused, so a
-- result stops at the stat's bounds.
CREATE FUNCTION stats_merge(p_guest uuid, p_account uuid, p_game text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO stats AS s
    SELECT p_account, name, scope, value, created_at, changed_at FROM stats WHERE player_id = p_guest
    ON CONFLICT (player_id, name, scope) DO UPDATE
    SET created_at = least(s.created_at, excluded.created_at),
        (value, changed_at) = (
            SELECT greatest(least(merged, r.highest, 9223372036854775807), r.lowest, -9223372036854775808),
                   CASE merged WHEN s.value THEN s.changed_at WHEN excluded.value THEN excluded.changed_at
                               ELSE clock_timestamp() END
            FROM (SELECT) one LEFT JOIN stat_rules r ON r.game = p_game AND r.name = s.name,
                 stat_number(combine(r.total, s.value, excluded.value)
                             - CASE r.total WHEN 'sum' THEN coalesce(r.standard, 0) ELSE 0 END) merged)
$$;
