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

-- As an index range, a scope to this is that scope alone, or for an empty one all of them.
CREATE FUNCTION last_scope(p_scope text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE p_scope WHEN '' THEN repeat(chr(1114111), 33) ELSE p_scope END $$;

-- One scope's value or, for an empty scope, the total. Null if the player has none.
CREATE FUNCTION stat_value(p_player uuid, p_game text, p_name text, p_scope text)
RETURNS TABLE (value numeric, changed_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT total_by(min(r.total), sum(s.value), min(s.value), max(s.value)),
           -- A best value dates from when it was reached, and a sum from its last change.
           CASE min(r.total) WHEN 'max' THEN (array_agg(s.changed_at ORDER BY s.value DESC, s.changed_at))[1]
                             WHEN 'min' THEN (array_agg(s.changed_at ORDER BY s.value, s.changed_at))[1]
                             ELSE max(s.changed_at) END
    FROM (SELECT (SELECT total FROM stat_rules WHERE game = p_game AND name = p_name)) r, stats s
    WHERE s.player_id = p_player AND s.name = p_name AND s.scope BETWEEN p_scope AND last_scope(p_scope)
$$;

-- Why a rule forbids a change that p_times updates make, or null. With no rule, nothing does.
CREATE FUNCTION stat_fault(p_me caller, p_rule stat_rules, p_before numeric, p_after numeric,
                           p_times numeric) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p_rule.server_only AND NOT p_me.is_operator THEN 'is server_only'
        WHEN p_after = p_before THEN NULL
        WHEN p_after < p_rule.lowest THEN format('would be %s, below its min of %s', p_after, p_rule.lowest)
        WHEN p_after > p_rule.highest THEN format('would be %s, above its max of %s', p_after, p_rule.highest)
        WHEN p_rule.increment_only AND p_after < coalesce(p_before, 0) THEN 'is increment_only'
        WHEN abs(p_after - coalesce(p_before, 0)) > p_rule.max_change * p_times
            THEN format('would change by more than its max_change of %s', p_rule.max_change) END
$$;

-- Of an item that breaks a rule, the additions that come before the stat reaches its bound.
CREATE FUNCTION item_within_bounds(p_item stat_item, p_rule stat_rules, p_before numeric) RETURNS stat_item
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_room numeric := CASE WHEN p_item.operand > 0 THEN p_rule.highest ELSE p_rule.lowest END
                      - coalesce(p_before, 0);
    v_times numeric := trunc(v_room * p_item.times / nullif(p_item.operand, 0));
BEGIN
    IF (p_item.operation = 'add' AND v_times BETWEEN 1 AND p_item.times - 1) IS NOT TRUE THEN
        v_times := 0;
    END IF;
    p_item.operand := trunc(p_item.operand * v_times / p_item.times, 6);
    p_item.times := v_times;
    RETURN p_item;
END $$;

-- How two players' values of a stat become one: sum, max or min.
CREATE FUNCTION merge_rule(p_rule stat_rules, p_operation text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_rule.has_total THEN p_rule.total WHEN p_operation IN ('max', 'set') THEN 'max'
                WHEN p_operation = 'min' THEN 'min' ELSE 'sum' END
$$;

CREATE FUNCTION operations_join(p_one text, p_other text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN p_one <> p_other THEN 'add' ELSE coalesce(p_one, p_other) END $$;

CREATE FUNCTION is_strict(p_game text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT d.is_strict FROM game_documents d WHERE game = p_game);
END $$;

CREATE FUNCTION stat_json(p_name text, p_scope text, p_value numeric) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"name":' || to_json(p_name)::text || ',"scope":' || json_text(nullif(p_scope, ''))
        || ',"value":' || p_value::text || '}'
$$;

CREATE FUNCTION item_set_ms(p_item stat_item) RETURNS bigint
LANGUAGE sql AS $$ SELECT CASE p_item.operation WHEN 'set' THEN coalesce(p_item.made_ms, now_ms()) END $$;

-- Applies all of a call's items for one stat, so that its scopes are read, and its total and boards
-- are worked out, only once. For p_place see item_refuse().
CREATE FUNCTION stat_update(p_me caller, p_name text, p_items stat_item[], p_place text, p_room bigint)
RETURNS stat_outcome
LANGUAGE plpgsql AS $$
DECLARE
    v_rule stat_rules;
    v_row tid;
    v_rows tid[]; -- where each scope's row is, which the player's lock keeps true
    v_scopes text[];
    v_places jsonb; -- for a call with many items, the place in v_scopes of each scope that it began with
    v_values numeric[];
    v_values_before numeric[];
    v_operation text;
    v_operations text[];
    v_sum numeric := 0;
    v_total_before numeric;
    v_total numeric;
    v_item stat_item;
    v_applied stat_item[];
    v_changes_left numeric := 10000; -- a call may move the stat by this many of its max_change
    v_scope text;
    v_at integer;
    v_before numeric;
    v_after numeric;
    v_is_dated boolean; -- the row records the item even if its value stays
    v_fault text;
    v_changed text[]; -- scopes
    v_shown text[];
    v_refusals text[];
    v_candidates text[];
    v_is_done boolean; -- an assignment costs less than PERFORM
BEGIN
    SELECT * INTO v_rule FROM stat_rules WHERE game = p_me.game AND name = p_name;
    IF v_rule.name IS NULL AND is_strict(p_me.game) THEN
        v_refusals := ARRAY(SELECT update_defer(p_me, p_name, item, p_place) FROM unnest(p_items) item);
        RETURN ROW(p_room, v_shown, v_refusals, v_candidates)::stat_outcome;
    END IF;
    FOR v_row, v_scope, v_after, v_operation IN
        SELECT ctid, scope, value, operation FROM stats WHERE player_id = p_me.owner_id AND name = p_name
    LOOP
        v_rows := array_append(v_rows, v_row);
        v_scopes := array_append(v_scopes, v_scope);
        v_values := array_append(v_values, v_after);
        v_operations := array_append(v_operations, v_operation);
        v_sum := v_sum + v_after;
        v_total_before := combine(v_rule.total, v_total_before, v_after);
    END LOOP;

    v_values_before := v_values;
    IF cardinality(p_items) > 16 THEN
        SELECT jsonb_object_agg(scope, place) INTO v_places FROM unnest(v_scopes) WITH ORDINALITY s (scope, place);
    END IF;
    FOREACH v_item IN ARRAY p_items LOOP
        v_at := coalesce((v_places -> v_item.scope)::integer, array_position(v_scopes, v_item.scope),
                         cardinality(v_scopes) + 1, 1);
        v_row := v_rows[v_at];
        v_before := coalesce(v_values[v_at], v_rule.standard);
        v_after := trim_scale(operate(v_item.operation, v_before, v_item.operand));
        v_is_dated := v_item.operation IN ('set', 'offer');
        IF v_item.operation = 'offer' THEN
            v_after := trim_scale(offer_result((SELECT s FROM stats s WHERE ctid = v_row), v_rule, v_item));
        ELSIF v_is_dated AND v_item.made_ms IS NOT NULL THEN
            IF (SELECT set_ms FROM stats WHERE ctid = v_row) > v_item.made_ms THEN
                v_shown := array_append(v_shown, stat_json(p_name, v_item.scope, v_before));
                CONTINUE;
            END IF;
        END IF;

        v_fault := CASE
            WHEN NOT fits_stat(v_after) OR coalesce(v_rule.total, 'sum') = 'sum'
                AND NOT fits_stat(v_sum + v_after - coalesce(v_values[v_at], 0)) THEN 'would overflow 64 bits'
            ELSE stat_fault(p_me, v_rule, v_before, v_after, least(v_item.times, v_changes_left)) END;
        IF v_fault IS NOT NULL THEN
            v_item := item_within_bounds(v_item, v_rule, v_before);
            v_after := trim_scale(coalesce(v_before, 0) + v_item.operand);
            IF stat_fault(p_me, v_rule, v_before, v_after, least(v_item.times, v_changes_left)) IS NOT NULL
               OR NOT fits_stat(v_sum + v_item.operand) THEN
                v_item.times := 0;
            END IF;
        END IF;
        IF v_row IS NULL AND v_item.times > 0 THEN
            p_room := progress_room(p_me, p_room);
            IF p_room < 1 OR v_at > 1000 THEN
                v_fault := CASE WHEN p_room < 1 THEN no_room_fault(p_me) ELSE 'has 1000 scopes already' END;
                v_item.times := 0;
            END IF;
        END IF;
        IF v_fault IS NOT NULL THEN
            v_refusals := array_append(v_refusals, item_refuse(p_place, '/stats/' || v_item.number - 1,
                format('the stat "%s" %s', p_name, v_fault), v_item.times));
            IF v_item.times = 0 THEN
                v_shown := array_append(v_shown, NULL);
                CONTINUE;
            END IF;
        END IF;

        v_shown := array_append(v_shown, stat_json(p_name, v_item.scope, v_after));
        IF v_rule.has_resetting_boards THEN
            v_applied := array_append(v_applied, v_item);
        END IF;
        CONTINUE WHEN v_after = v_values[v_at] AND NOT v_is_dated;
        IF v_row IS NULL THEN
            INSERT INTO stats VALUES (p_me.owner_id, p_name, v_item.scope, v_after,
                coalesce(to_timestamp(v_item.made_ms / 1000.0), now()), DEFAULT, item_operation(v_item),
                item_set_ms(v_item), item_offered(v_item))
            RETURNING ctid INTO v_row;
            p_room := p_room - 1;
            v_scopes[v_at] := v_item.scope;
        ELSIF v_operations[v_at] = v_item.operation AND NOT v_is_dated THEN
            -- The commonest case has the cheapest statement.
            UPDATE stats SET value = v_after, changed_at = clock_timestamp() WHERE ctid = v_row
            RETURNING ctid INTO STRICT v_row;
        ELSE
            UPDATE stats
            SET value = v_after, changed_at = CASE WHEN value = v_after THEN changed_at ELSE clock_timestamp() END,
                operation = operations_join(operation, item_operation(v_item)),
                set_ms = greatest(set_ms, item_set_ms(v_item)), offered = offers_join(offered, item_offered(v_item))
            WHERE ctid = v_row RETURNING ctid INTO STRICT v_row;
        END IF;
        v_rows[v_at] := v_row;
        CONTINUE WHEN v_after = v_values[v_at];

        IF v_rule.max_change > 0 THEN
            v_changes_left := v_changes_left - ceil(abs(v_after - coalesce(v_before, 0)) / v_rule.max_change);
        END IF;
        v_sum := v_sum + v_after - coalesce(v_values[v_at], 0);
        v_values[v_at] := v_after;
        v_changed := array_append(v_changed, v_item.scope);
    END LOOP;

    IF v_applied IS NOT NULL THEN
        PERFORM scores_operate(p_me, v_rule, v_applied, v_scopes, v_values);
    END IF;
    IF v_changed IS NULL OR v_rule.name IS NULL THEN
        RETURN ROW(p_room, v_shown, v_refusals, v_candidates)::stat_outcome;
    ELSIF v_rule.total = 'sum' THEN
        v_total := trim_scale(v_sum);
    ELSE
        SELECT total_by(v_rule.total, NULL, min(value), max(value)) INTO v_total FROM unnest(v_values) value;
    END IF;
    IF v_rule.has_conditions THEN
        v_candidates := achievements_crossed(p_me.game, p_name, '', v_total_before, v_total);
        IF '' <> ANY (v_changed) THEN
            v_candidates := v_candidates || ARRAY(
                SELECT unnest(achievements_crossed(p_me.game, p_name, scope, before, after))
                FROM unnest(v_scopes, v_values_before, v_values) scopes (scope, before, after)
                WHERE scope <> '' AND before IS DISTINCT FROM after);
        END IF;
    END IF;
    FOR i IN 1 .. cardinality(v_rule.board_numbers) LOOP
        v_scope := v_rule.board_scopes[i];
        CONTINUE WHEN v_scope <> '' AND v_scope <> ALL (v_changed);
        v_is_done := score_set(p_me.owner_id, v_rule.board_numbers[i], period_of('', NULL),
            v_rule.board_signs[i] * CASE v_scope WHEN '' THEN v_total
                                                 ELSE v_values[array_position(v_scopes, v_scope)] END,
            NULL, clock_timestamp()) IS NOT NULL;
    END LOOP;
    RETURN ROW(p_room, v_shown, v_refusals, v_candidates)::stat_outcome;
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

-- Both sides of a sum began at the default, and may have one lost player's offer: each counts once.
-- A merge can't be refused, so a result stops at the stat's bounds.
CREATE FUNCTION stats_merge(p_guest uuid, p_account uuid, p_game text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO stats AS s
    SELECT p_account, name, scope, value, created_at, changed_at, operation, set_ms, offered
    FROM stats WHERE player_id = p_guest
    ON CONFLICT (player_id, name, scope) DO UPDATE
    SET created_at = least(s.created_at, excluded.created_at),
        operation = operations_join(s.operation, excluded.operation),
        set_ms = greatest(s.set_ms, excluded.set_ms), offered = offers_join(s.offered, excluded.offered),
        (value, changed_at) = (
            SELECT greatest(least(merged, r.highest, 9223372036854775807), r.lowest, -9223372036854775808),
                   CASE merged WHEN s.value THEN s.changed_at WHEN excluded.value THEN excluded.changed_at
                               ELSE clock_timestamp() END
            FROM (SELECT) one LEFT JOIN stat_rules r ON r.game = p_game AND r.name = s.name,
                 merge_rule(r, operations_join(s.operation, excluded.operation)) rule,
                 coalesce(r.standard, 0) start,
                 offers_overlap(s.offered, excluded.offered, start) shared,
                 stat_number(combine(rule, s.value, excluded.value)
                             - CASE rule WHEN 'sum' THEN start + shared ELSE 0 END) merged)
$$;
