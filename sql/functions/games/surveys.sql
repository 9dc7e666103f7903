-- A game's totals. No write keeps them, since that would make every save touch one row. A job adds
-- them up, a batch of players at a time, and a game that fits in one batch is counted on request.

CREATE FUNCTION survey_batch() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 2000';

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

-- A job: one batch of a game whose last survey is an hour old, or from an earlier day.
CREATE FUNCTION survey_step() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_game text;
    v_survey surveys;
BEGIN
    SELECT id INTO v_game FROM games g
    WHERE deleting_since IS NULL
      AND NOT EXISTS (SELECT FROM surveys WHERE game = g.id AND day = current_date
                      AND as_of > now() - interval '1 hour') LIMIT 1;
    IF NOT FOUND OR NOT pg_try_advisory_xact_lock(hashtextextended('survey ' || v_game, 0)) THEN
        RETURN false;
    END IF;
    DELETE FROM surveys WHERE game = v_game AND day = 'infinity' RETURNING * INTO v_survey;
    v_survey := survey_advance(CASE WHEN FOUND THEN v_survey ELSE survey_empty(v_game) END, true);
    IF v_survey.last_id IS NULL THEN
        v_survey.day := current_date;
        DELETE FROM surveys WHERE game = v_game AND (day = current_date OR day <= current_date - 90);
        UPDATE surveys SET stats = '{}' WHERE game = v_game AND stats <> '{}';
    END IF;
    INSERT INTO surveys VALUES (v_survey.*);
    RETURN true;
END $$;

CREATE FUNCTION survey_latest(p_game text, p_with_stats boolean) RETURNS surveys
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_survey surveys;
BEGIN
    IF tally(p_game, '') <= survey_batch() THEN
        v_survey := survey_advance(survey_empty(p_game), p_with_stats);
        v_survey.day := current_date;
    ELSE
        SELECT * INTO v_survey FROM surveys WHERE game = p_game AND day < 'infinity'
        ORDER BY day DESC LIMIT 1;
    END IF;
    RETURN v_survey;
END $$;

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
               ARRAY(SELECT to_json(days) FROM (
                   SELECT day, players, slots, saves, stored_bytes, conflicts
                   FROM (SELECT * FROM surveys WHERE game = p_credential.game AND day < v_latest.day
                         UNION ALL SELECT v_latest.* WHERE v_latest.day IS NOT NULL) every_day
                   ORDER BY day) days) AS days) shown));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
