-- An operator corrects a player's progress.

-- After a stat's scopes were set to p_value, or with null reset, one period of a board that resets
-- may show no better. What that takes away is noted, and comes back if a later value covers it: a
-- mistake can be undone, while a cheat's score never returns.
CREATE FUNCTION period_correct(p_player uuid, p_board leaderboards, p_period date, p_scopes text[],
                               p_value numeric) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_score scores;
    v_noted corrected_scores;
    v_parts jsonb;
BEGIN
    SELECT * INTO v_score FROM scores WHERE player_id = p_player AND board = p_board.number AND period = p_period;
    DELETE FROM corrected_scores WHERE player_id = p_player AND board = p_board.number AND period = p_period
    RETURNING * INTO v_noted;
    v_parts := coalesce(v_score.parts, '{}') || '{}';
    v_noted := ROW(p_player, p_board.number, p_period, coalesce(v_noted.reached_at, v_score.reached_at),
                   coalesce(v_noted.parts, '{}') || '{}');

    SELECT (v_parts - p_scopes) || coalesce(jsonb_object_agg(scope, kept) FILTER (WHERE kept IS NOT NULL), '{}'),
           (v_noted.parts - p_scopes) || coalesce(jsonb_object_agg(scope, jsonb_build_array(earned, coalesce(kept, 0)))
                                                  FILTER (WHERE earned IS DISTINCT FROM kept), '{}')
    INTO v_parts, v_noted.parts
    FROM unnest(p_scopes) scope,
         LATERAL (SELECT (v_parts -> scope)::numeric AS shown, (v_noted.parts -> scope -> 0)::numeric AS was,
                         (v_noted.parts -> scope -> 1)::numeric AS became) noted,
         LATERAL (SELECT CASE WHEN was IS NULL OR shown IS NULL THEN coalesce(was, shown)
                              -- Additions since the correction come on top. Otherwise the better stands.
                              WHEN (SELECT operation FROM stats s WHERE player_id = p_player AND name = p_board.stat
                                                                    AND s.scope = scope.scope) = 'add'
                              THEN was + shown - became
                              ELSE least(was * p_board.sign, shown * p_board.sign) * p_board.sign END AS earned) e,
         LATERAL (SELECT CASE WHEN earned * p_board.sign >= p_value * p_board.sign THEN earned
                              WHEN shown * p_board.sign >= p_value * p_board.sign THEN shown
                              WHEN shown IS NOT NULL THEN p_value END AS kept) k;
    INSERT INTO corrected_scores SELECT v_noted.* WHERE v_noted.parts <> '{}';
    PERFORM score_set_parts(p_player, p_board, p_period, v_parts, coalesce(v_score.reached_at, v_noted.reached_at));
END $$;

CREATE FUNCTION scores_correct(p_me caller, p_stat text, p_scopes text[], p_value numeric) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_board leaderboards;
BEGIN
    FOR v_board IN SELECT * FROM leaderboards WHERE game = p_me.game AND stat = p_stat AND is_active
                                                AND (scope = '' OR scope = ANY (p_scopes)) LOOP
        IF v_board.period_unit = '' THEN
            PERFORM score_set(p_me.owner_id, v_board.number, period_of('', NULL), v_board.sign * value, NULL,
                              clock_timestamp())
            FROM stat_value(p_me.owner_id, p_me.game, p_stat, v_board.scope);
            CONTINUE;
        END IF;
        DELETE FROM corrected_scores WHERE player_id = p_me.owner_id AND board = v_board.number
                                       AND period < oldest_period(v_board.period_unit);
        PERFORM period_correct(p_me.owner_id, v_board, period,
                               CASE v_board.scope WHEN '' THEN p_scopes ELSE ARRAY[v_board.scope] END, p_value)
        FROM (SELECT period FROM scores WHERE player_id = p_me.owner_id AND board = v_board.number UNION
              SELECT period FROM corrected_scores WHERE player_id = p_me.owner_id AND board = v_board.number) periods;
    END LOOP;
END $$;

-- Refuses a value that would not do what the operator means.
CREATE FUNCTION correction_check(p_me caller, p_name text, p_scope text, p_value numeric) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_scopes text := (SELECT string_agg(to_json(scope)::text, ', ') FROM (
        SELECT scope FROM stats WHERE player_id = p_me.owner_id AND name = p_name AND scope > '' AND p_scope IS NULL
        ORDER BY scope LIMIT 5) first);
BEGIN
    IF NOT fits_stat(p_value) THEN
        PERFORM refuse('invalid_field', '"value" must fit in 64 bits.');
    ELSIF is_strict(p_me.game) AND NOT EXISTS (SELECT FROM stat_rules WHERE game = p_me.game AND name = p_name) THEN
        PERFORM refuse('invalid_update', format('The stat "%s" is not defined, and the game is strict.', p_name));
    ELSIF v_scopes IS NOT NULL THEN
        PERFORM refuse('invalid_update', format('This player''s "%s" is the total of scopes such as %s. Set one '
            'scope, or reset the stat first.', p_name, v_scopes));
    END IF;
END $$;

-- Sets one scope of a stat, whatever its rules. A null value resets it: one scope, or with a null
-- scope all of them.
CREATE FUNCTION stat_correct(p_credential credential, p_name text, p_scope text, p_value text)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_value numeric := stat_number(p_value::numeric);
    v_scopes text[] := ARRAY[coalesce(p_scope, '')];
BEGIN
    v_me := authenticate_writer(p_credential);
    PERFORM audit_detail(json_build_object('scope', p_scope, 'value', v_value, 'was', value))
    FROM stat_value(v_me.owner_id, v_me.game, p_name, v_scopes[1]);
    IF v_value IS NULL THEN
        WITH gone AS (
            DELETE FROM stats WHERE player_id = v_me.owner_id AND name = p_name
            AND scope = coalesce(p_scope, scope) RETURNING scope)
        SELECT array_agg(scope) INTO v_scopes FROM gone;
    ELSE
        PERFORM correction_check(v_me, p_name, p_scope, v_value);
        INSERT INTO stats AS s (player_id, name, scope, value, set_ms)
        VALUES (v_me.owner_id, p_name, v_scopes[1], v_value, now_ms())
        ON CONFLICT (player_id, name, scope)
        DO UPDATE SET value = v_value, changed_at = clock_timestamp(), set_ms = greatest(s.set_ms, now_ms());
    END IF;
    PERFORM scores_correct(v_me, p_name, v_scopes, v_value) WHERE v_scopes IS NOT NULL;
    PERFORM progress_catch_up(v_me.owner_id, v_me.game);
    PERFORM progress_changed(v_me.owner_id);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- A reset that the server would only undo is refused, with what must be reset first.
CREATE FUNCTION refuse_while_conditions_hold(p_me caller, p_achievement text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('conditions_hold', format(
               'The conditions of "%s" still hold, so it would unlock again. First reset one of: %s.',
               p_achievement, string_agg(DISTINCT kind || ' "' || subject || '"', ', ')),
           json_build_object(
               'stats', coalesce(array_agg(DISTINCT subject) FILTER (WHERE kind = 'stat'), '{}'),
               'journals', coalesce(array_agg(DISTINCT subject) FILTER (WHERE kind = 'journal'), '{}'),
               'achievements', coalesce(array_agg(DISTINCT subject) FILTER (WHERE kind = 'achievement'), '{}')))
    FROM condition_states(p_me.owner_id, p_me.game, ARRAY[p_achievement]) HAVING bool_and(holds)
$$;

CREATE FUNCTION achievement_correct(p_credential credential, p_id text, p_unlocked boolean) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate_writer(p_credential);
    IF NOT EXISTS (SELECT FROM achievements WHERE game = v_me.game AND id = p_id) THEN
        PERFORM refuse('achievement_not_found', format('The game document has no achievement "%s".', p_id));
    ELSIF p_unlocked THEN
        PERFORM unlocks_add(v_me.owner_id, v_me.game, ARRAY[p_id]);
        PERFORM progress_catch_up(v_me.owner_id, v_me.game);
    ELSE
        PERFORM refuse_while_conditions_hold(v_me, p_id);
        DELETE FROM unlocks WHERE player_id = v_me.owner_id AND achievement = p_id;
        PERFORM tally_add(v_me.game, ARRAY[p_id], -1) WHERE FOUND;
    END IF;
    PERFORM progress_changed(v_me.owner_id);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION journal_reset(p_credential credential, p_journal text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_player uuid;
BEGIN
    v_player := (authenticate_writer(p_credential)).owner_id;
    DELETE FROM journal_entries WHERE player_id = v_player AND journal = p_journal;
    PERFORM progress_changed(v_player);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
