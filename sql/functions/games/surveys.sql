-- A game's totals. No write keeps them, since that would make every save touch one row. A job adds
-- them up, a batch of players at a time, and a game that fits in one batch is counted on request.

CREATE FUNCTION survey_batch() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 2000';

-- A save is counted first in its own vault's row, which it changes anyway. This moves those counts to
-- daily_saves, where they outlast the player. It passes over a vault that is being written.
CREATE FUNCTION saves_count(p_players uuid[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH moved AS (
        SELECT id, game, uncounted_day, uncounted_saves FROM vaults v
        WHERE id = ANY (p_players) AND uncounted_saves > 0 AND (SELECT true FROM players WHERE id = v.id)
        FOR NO KEY UPDATE SKIP LOCKED),
    cleared AS (UPDATE vaults SET uncounted_saves = 0 WHERE id = ANY (ARRAY(SELECT id FROM moved)))
    INSERT INTO daily_saves AS d
    SELECT game, uncounted_day, pg_backend_pid(), sum(uncounted_saves) FROM moved GROUP BY game, uncounted_day
    ON CONFLICT (game, day, shard) DO UPDATE SET count = d.count + excluded.count;
END $$;

-- Called after a vault's first save of a day, which version_store() has added to an earlier day's count.
-- Moves the earlier saves to daily_saves, and starts today's count with this one.
CREATE FUNCTION saves_begin_day(p_owner uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE vaults SET uncounted_saves = uncounted_saves - 1 WHERE id = p_owner;
    PERFORM saves_count(ARRAY[p_owner]);
    UPDATE vaults SET uncounted_day = now()::date, uncounted_saves = 1 WHERE id = p_owner;
END $$;

-- Adds the next players to a survey. Its last_id is null once it has them all.
CREATE FUNCTION survey_advance(p_survey surveys, p_with_stats boolean) RETURNS surveys
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_next record;
BEGIN
    SELECT * INTO v_next
    FROM players_after(p_survey.game, p_survey.last_at, p_survey.last_id, survey_batch());
    SELECT now(), p_survey.players + count(*), p_survey.saves + coalesce(sum(saves), 0),
           p_survey.stored_bytes + coalesce(sum(used_bytes), 0),
           CASE WHEN NOT v_next.is_end THEN v_next.last_at END,
           CASE WHEN NOT v_next.is_end THEN v_next.last_id END
    INTO p_survey.as_of, p_survey.players, p_survey.saves, p_survey.stored_bytes, p_survey.last_at,
         p_survey.last_id
    FROM vaults WHERE id = ANY (v_next.ids);
    SELECT p_survey.slots + count(*), p_survey.conflicts + coalesce(sum(conflicts), 0)
    INTO p_survey.slots, p_survey.conflicts FROM slots s WHERE owner_id = ANY (v_next.ids) AND is_live(s);

    -- Stats need no definition, so players could invent any number: the 1000 commonest are kept.
    SELECT p_survey.stats || coalesce(jsonb_object_agg(name, jsonb_build_object(
               'total', combine(rule, total, (p_survey.stats -> name -> 'total')::numeric),
               'players', players + coalesce((p_survey.stats -> name -> 'players')::bigint, 0))), '{}')
    INTO p_survey.stats
    FROM (SELECT name, players, rule,
                 CASE rule WHEN 'max' THEN highest WHEN 'min' THEN lowest ELSE trim_scale(sum) END AS total
          FROM (SELECT name, count(DISTINCT player_id) AS players, sum(value), min(value) AS lowest,
                       max(value) AS highest,
                       (SELECT total FROM stat_rules WHERE game = p_survey.game AND name = s.name) AS rule
                FROM stats s WHERE p_with_stats AND player_id = ANY (v_next.ids) GROUP BY name) sums) totals;
    SELECT coalesce(jsonb_object_agg(key, value), '{}') INTO p_survey.stats
    FROM (SELECT * FROM jsonb_each(p_survey.stats) ORDER BY value -> 'players' DESC LIMIT 1000) commonest;
    RETURN p_survey;
END $$;

CREATE FUNCTION survey_empty(p_game text) RETURNS surveys
LANGUAGE sql STABLE AS $$
    SELECT ROW(p_game, 'infinity', now(), 0, 0, 0, 0, 0, '{}', NULL, NULL)::surveys
$$;

-- Stores a finished survey as today's. Today's first is the closest count to the end of the last day on
-- which the server ran, so it replaces that day's too, less the players who have joined since.
CREATE FUNCTION survey_store(p_survey surveys) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_today date := now()::date;
    v_closing surveys := p_survey;
BEGIN
    v_closing.day := greatest((SELECT max(day) FROM surveys WHERE game = p_survey.game),
                              (SELECT max(day) FROM daily_saves WHERE game = p_survey.game AND day < v_today));
    DELETE FROM surveys WHERE game = p_survey.game AND day IN (v_closing.day, v_today);
    IF v_closing.day < v_today THEN
        v_closing.players := v_closing.players - (
            SELECT count(*) FROM players WHERE game = p_survey.game AND created_at >= v_closing.day + 1
                                           AND created_at <= p_survey.as_of);
        INSERT INTO surveys VALUES (v_closing.*);
    END IF;
    UPDATE surveys SET stats = '{}' WHERE game = p_survey.game AND stats <> '{}';
    p_survey.day := v_today;
    INSERT INTO surveys VALUES (p_survey.*);
    DELETE FROM surveys WHERE game = p_survey.game AND day <= v_today - 90;
    DELETE FROM daily_saves WHERE game = p_survey.game AND day <= v_today - 90;
END $$;

-- A job: one batch of a game whose last survey is an hour old, is from an earlier day, or is from
-- before the game outgrew being counted on request.
CREATE FUNCTION survey_step() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_game text;
    v_survey surveys;
    v_players uuid[];
BEGIN
    SELECT id INTO v_game FROM games g
    WHERE deleting_since IS NULL
      AND NOT EXISTS (SELECT FROM surveys WHERE game = g.id AND day = now()::date
                      AND as_of > now() - interval '1 hour'
                      AND (players > survey_batch() OR tally(g.id, '') <= survey_batch()
                           OR as_of > now() - interval '10 seconds')) LIMIT 1;
    IF NOT FOUND OR NOT pg_try_advisory_xact_lock(hashtextextended('survey ' || v_game, 0)) THEN
        RETURN false;
    END IF;
    DELETE FROM surveys WHERE game = v_game AND day = 'infinity' RETURNING * INTO v_survey;
    v_survey := CASE WHEN FOUND THEN v_survey ELSE survey_empty(v_game) END;
    SELECT ids INTO v_players FROM players_after(v_game, v_survey.last_at, v_survey.last_id, survey_batch());
    v_survey := survey_advance(v_survey, true);
    -- Late in the step, since these players' saves wait until it ends.
    PERFORM saves_count(v_players);
    IF v_survey.last_id IS NULL THEN
        PERFORM survey_store(v_survey);
    ELSE
        INSERT INTO surveys VALUES (v_survey.*);
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION survey_stored(p_game text) RETURNS surveys
LANGUAGE sql STABLE AS $$
    SELECT * FROM surveys WHERE game = p_game AND day < 'infinity' ORDER BY day DESC LIMIT 1
$$;

-- A game that has just outgrown one batch is still counted on request, until a survey has caught up.
CREATE FUNCTION is_counted_on_request(p_game text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT tally(p_game, '') <= survey_batch() * CASE WHEN (survey_stored(p_game)).players > survey_batch()
                                                      THEN 1 ELSE 5 END
$$;

CREATE FUNCTION survey_latest(p_game text, p_with_stats boolean) RETURNS surveys
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_survey surveys := survey_empty(p_game);
BEGIN
    IF NOT is_counted_on_request(p_game) THEN
        RETURN survey_stored(p_game);
    END IF;
    LOOP
        v_survey := survey_advance(v_survey, p_with_stats);
        EXIT WHEN v_survey.last_id IS NULL;
    END LOOP;
    v_survey.day := now()::date;
    RETURN v_survey;
END $$;

-- Each day that has a survey or a save. A day with no survey of its own shows the one before.
CREATE FUNCTION survey_days(p_latest surveys) RETURNS SETOF json
LANGUAGE sql STABLE AS $$
    WITH totals AS (
        SELECT * FROM surveys WHERE game = p_latest.game AND day < p_latest.day
        UNION ALL SELECT p_latest.*),
    counts AS (
        SELECT day, 0 AS count FROM totals
        UNION ALL SELECT day, count FROM daily_saves WHERE game = p_latest.game
        UNION ALL SELECT uncounted_day, uncounted_saves FROM vaults
        WHERE uncounted_saves > 0 AND id = ANY (CASE WHEN is_counted_on_request(p_latest.game)
                                                     THEN ARRAY(SELECT id FROM players WHERE game = p_latest.game) END))
    SELECT json_build_object(
        'day', d.day, 'new_saves', d.count, 'players', coalesce(players, 0), 'slots', coalesce(slots, 0),
        'saves', coalesce(saves, 0), 'stored_bytes', coalesce(stored_bytes, 0), 'conflicts', coalesce(conflicts, 0))
    FROM (SELECT day, sum(count) AS count FROM counts WHERE day <= p_latest.day GROUP BY day) d
    LEFT JOIN LATERAL (SELECT * FROM totals WHERE day <= d.day ORDER BY day DESC LIMIT 1) t ON true
    ORDER BY d.day
$$;

CREATE FUNCTION game_stats(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM operator_game(p_credential);
    RETURN answer(200, (SELECT to_json(shown)::text FROM (
        SELECT rfc3339(as_of) AS as_of, coalesce(stats, '{}') AS stats
        FROM survey_latest(p_credential.game, true)) shown));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION game_overview(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_latest surveys;
BEGIN
    PERFORM operator_game(p_credential);
    v_latest := survey_latest(p_credential.game, false);
    RETURN answer(200, (SELECT to_json(shown)::text FROM (
        SELECT rfc3339(v_latest.as_of) AS as_of, tally(p_credential.game, '') AS players,
               coalesce(v_latest.slots, 0) AS slots, coalesce(v_latest.saves, 0) AS saves,
               coalesce(v_latest.stored_bytes, 0) AS stored_bytes,
               coalesce(v_latest.conflicts, 0) AS conflicts, to_json(backup_status()) AS backups,
               ARRAY(SELECT survey_days(v_latest)) AS days) shown));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
