-- Progress that a device can send twice. The device numbers its updates in a series, and the server
-- keeps each series' mark: the last number that it has applied. docs/progress.md has the protocol.

CREATE FUNCTION now_ms() RETURNS bigint
LANGUAGE sql AS $$ SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint $$;

-- When an update of this age was made. Only the device's clock measured the age, and only the
-- server's gave the bounds.
CREATE FUNCTION made_ms(p_request series_request, p_now_ms bigint, p_age_ms bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(least(p_request.as_of_ms, p_now_ms) - coalesce(p_age_ms, 0), p_request.not_before_ms, 0)
$$;

-- A store that was copied while it was open may have sent the start of a request that the original
-- went on adding to. Each item keeps its place as a request grows, so the difference is what is new.
CREATE FUNCTION items_less(p_series progress_series, p_operations text[], INOUT operands text[],
                           INOUT times integer[])
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(CASE operation WHEN 'add' THEN (operand::numeric - coalesce(applied::numeric, 0))::text
                                    ELSE operand END),
           array_agg(coalesce(count, 1) - CASE WHEN applied IS NULL THEN 0 ELSE coalesce(applied_count, 1) END)
    FROM unnest(p_operations, operands, times, p_series.stat_operands, p_series.stat_times)
         item (operation, operand, count, applied, applied_count)
    WHERE operation IS NOT NULL
$$;

-- Applies what the request has past the series' mark. `body` is the reply's JSON without its closing
-- brace, and latest_ms is when the last of its updates was made.
CREATE FUNCTION series_apply(p_me caller, p_updates updates, p_request series_request, p_series progress_series,
                             p_now_ms bigint, OUT body text, OUT latest_ms bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_times integer[] := p_request.stat_times;
    v_made_ms bigint[];
    v_offers jsonb[];
    v_fault text;
BEGIN
    IF p_series.mark >= p_request.first THEN
        SELECT * INTO p_updates.stat_operands, v_times
        FROM items_less(p_series, p_updates.stat_operations, p_updates.stat_operands, v_times);
    END IF;
    IF 'offer' = ANY (p_updates.stat_operations) THEN
        SELECT * INTO v_times, v_offers FROM offers_prepare(p_me, p_updates, p_request.offer, v_times);
    END IF;
    latest_ms := coalesce(p_request.not_before_ms, 0);
    FOR i IN 1 .. coalesce(cardinality(v_times), 0) LOOP
        -- An offer was earned in no period that is still open.
        v_made_ms[i] := CASE WHEN p_updates.stat_operations[i] = 'offer' THEN 0
                             ELSE made_ms(p_request, p_now_ms, p_request.stat_ages_ms[i]) END;
        latest_ms := greatest(latest_ms, v_made_ms[i]);
    END LOOP;
    body := left(progress_apply(p_me, p_updates, NULL, v_times, v_made_ms, v_offers,
                                (p_request.offer).player IS NOT NULL), -1);

    IF p_request.settings IS NOT NULL THEN
        latest_ms := greatest(latest_ms, made_ms(p_request, p_now_ms, p_request.settings_age_ms));
        v_fault := settings_apply(p_me.owner_id, p_request.settings::jsonb,
                                  made_ms(p_request, p_now_ms, p_request.settings_age_ms));
        IF v_fault IS NOT NULL THEN
            -- The body ends with the list of refusals.
            body := left(body, -1) || CASE right(body, 2) WHEN '[]' THEN '' ELSE ',' END
                || item_refuse(NULL, '/settings/0', 'a player''s settings ' || v_fault) || ']';
        END IF;
    END IF;
END $$;

-- Whether a request with this key of a stream, or with a later one, was applied.
CREATE FUNCTION is_key_passed(p_owner uuid, p_key text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT is_used FROM key_lookup(p_owner, p_key));
END $$;

-- A mark has no term, since a device may come back after any time. A player keeps the latest 10,000.
CREATE FUNCTION series_trim(p_player uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT count(*) FROM progress_series WHERE player_id = p_player) > 10100 THEN
        DELETE FROM progress_series WHERE id = ANY (ARRAY(
            SELECT id FROM progress_series WHERE player_id = p_player ORDER BY used_ms DESC OFFSET 10000));
    END IF;
END $$;

CREATE FUNCTION no_outcome() RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT ',"unlocked":[],"refused":[]' $$;

-- The end of a reply's JSON.
CREATE FUNCTION series_member(p_mark bigint, p_made_ms bigint, p_now_ms bigint) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT ',"series":{"mark":' || p_mark::text || ',"made_ms":' || coalesce(p_made_ms, 0)::text
        || ',"now_ms":' || p_now_ms::text || '}}'
$$;

CREATE FUNCTION series_post(p_credential credential, p_updates updates, p_request series_request)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_series progress_series;
    v_now_ms bigint;
    v_mark bigint;
    v_done record;
    v_body text;
    v_outcome text := no_outcome();
BEGIN
    v_me := authenticate_writer(p_credential);
    SELECT * INTO v_series FROM progress_series WHERE id = p_request.id;
    v_now_ms := now_ms();
    v_mark := coalesce(v_series.mark, 0);

    IF v_mark = p_request.last AND v_series.player_id = v_me.owner_id THEN
        v_outcome := v_series.outcome;
    ELSIF v_mark = p_request.first - 1 OR v_mark < p_request.first AND p_request.may_skip
          OR v_mark BETWEEN p_request.first AND p_request.last - 1
             AND coalesce(v_series.first = p_request.first, true) THEN
        IF is_key_passed(v_me.owner_id, p_request.unless_key) IS NOT TRUE THEN
            v_done := series_apply(v_me, p_updates, p_request, v_series, v_now_ms);
            v_body := v_done.body;
            v_outcome := substr(v_body, strpos(v_body, ',"unlocked":'));
            v_series.made_ms := v_done.latest_ms;
        END IF;
        UPDATE progress_series
        SET (player_id, mark, used_ms, first, made_ms, stat_times, stat_operands, outcome)
            = (v_me.owner_id, p_request.last, v_now_ms, p_request.first, coalesce(v_series.made_ms, 0),
               p_request.stat_times, p_updates.stat_operands, v_outcome)
        WHERE id = p_request.id AND mark = v_mark;
        IF NOT FOUND THEN
            -- If another player has just moved the mark, this fails, and undoes the call.
            INSERT INTO progress_series VALUES (p_request.id, v_me.owner_id, p_request.last, v_now_ms, p_request.first,
                coalesce(v_series.made_ms, 0), p_request.stat_times, p_updates.stat_operands, v_outcome, NULL, 0);
            PERFORM series_trim(v_me.owner_id);
        END IF;
        v_mark := p_request.last;
    END IF;
    RETURN answer(200, coalesce(v_body, '{"stats":[],"discovered":[]' || v_outcome)
                       || series_member(v_mark, v_series.made_ms, v_now_ms));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, NULL, SQLERRM);
END $$;

-- One statement, so that the marks and the values are of one moment. Its time is no earlier than any
-- choice that it shows, even if the server's clock has gone back.
CREATE FUNCTION snapshot_json(p_player uuid, p_game text, p_series uuid[], p_now_ms bigint) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_targets jsonb := stat_targets(p_player, p_game);
BEGIN
    RETURN json_build_object(
        'now_ms', greatest(p_now_ms, (SELECT max(set_ms) FROM stats WHERE player_id = p_player),
                           (SELECT max(value::bigint) FROM settings, jsonb_each(set_ms) WHERE player_id = p_player)),
        'marks', ARRAY(SELECT coalesce((SELECT mark FROM progress_series WHERE id = asked), 0)
                       FROM unnest(p_series) asked),
        'latest_marks', (SELECT coalesce(json_object_agg(replace(id::text, '-', ''), mark), '{}')
                         FROM (SELECT id, mark FROM progress_series WHERE player_id = p_player
                               ORDER BY used_ms DESC, id LIMIT 32) latest),
        'operations', (SELECT coalesce(json_object_agg(name, operation), '{}')
                       FROM (SELECT name, min(operation) AS operation FROM stats WHERE player_id = p_player
                             GROUP BY name HAVING min(operation) = max(operation) AND min(operation) <> 'add') only_one),
        'stats', (SELECT coalesce(json_object_agg(name, scopes), '{}')
                  FROM (SELECT name, json_object_agg(scope, value) AS scopes FROM stats
                        WHERE player_id = p_player GROUP BY name) named),
        'rules', (SELECT coalesce(json_object_agg(name, json_strip_nulls(json_build_object(
                             'total', total, 'default', standard, 'targets', v_targets -> name))), '{}')
                  FROM stat_rules WHERE game = p_game),
        'unlocked', (SELECT coalesce(json_object_agg(achievement, true), '{}')
                     FROM (SELECT achievement FROM unlocks WHERE player_id = p_player UNION
                           SELECT name FROM waiting_updates WHERE player_id = p_player AND operation = 'unlock') had),
        'titles', (SELECT coalesce(json_object_agg(id, name), '{}') FROM achievements
                   WHERE game = p_game AND (NOT hidden OR has_unlocked(p_player, id))),
        'journals', journals_json(p_player)::json,
        'settings', settings_json(p_player, p_game)::json,
        'defaults', (SELECT coalesce(json_object_agg(key, true), '{}') FROM (
                         SELECT jsonb_object_keys(settings) AS key FROM game_documents WHERE game = p_game EXCEPT
                         SELECT jsonb_object_keys(document) FROM settings WHERE player_id = p_player) unchosen))::text;
END $$;

CREATE FUNCTION progress_snapshot(p_credential credential, p_series uuid[]) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate(p_credential);
    RETURN answer(200, snapshot_json(v_me.owner_id, v_me.game, p_series, now_ms()));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
