-- Achievements: their conditions, unlocking, and how many players have each.

CREATE FUNCTION tally_add(p_game text, p_achievements text[], p_count integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO tallies AS t SELECT p_game, unnest(p_achievements), pg_backend_pid(), p_count
    ON CONFLICT (game, achievement, shard) DO UPDATE SET count = t.count + p_count;
END $$;

-- For an empty achievement, the game's players.
CREATE FUNCTION tally(p_game text, p_achievement text) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(sum(count), 0)::bigint FROM tallies
            WHERE game = p_game AND achievement = p_achievement);
END $$;

-- Moves the connections' shards into shard 0, so that ended connections leave no rows behind.
CREATE FUNCTION tallies_fold() RETURNS void
LANGUAGE sql AS $$
    WITH moved AS (
        DELETE FROM tallies WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM tallies WHERE shard <> 0 FOR UPDATE SKIP LOCKED))
        RETURNING game, achievement, count)
    INSERT INTO tallies AS t
    SELECT game, achievement, 0, sum(count) FROM moved GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT (game, achievement, shard) DO UPDATE SET count = t.count + excluded.count
$$;

-- The achievements with a condition on a stat's scope that may have come true as it changed.
CREATE FUNCTION achievements_crossed(p_game text, p_stat text, p_scope text, p_before numeric,
                                     p_after numeric) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT achievement FROM thresholds
                 WHERE game = p_game AND kind = 'stat' AND subject = p_stat AND scope = p_scope
                   AND bound BETWEEN least(coalesce(p_before, '-infinity'), p_after)
                                 AND greatest(coalesce(p_before, 'infinity'), p_after));
END $$;

-- The achievements with a condition on any of these journals or achievements.
CREATE FUNCTION achievements_about(p_game text, p_kind text, p_subjects text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT achievement FROM (SELECT DISTINCT unnest(p_subjects)) asked (name), LATERAL (
        SELECT achievement FROM thresholds WHERE game = p_game AND kind = p_kind AND subject = asked.name OFFSET 0) t);
END $$;

-- How a player stands on each condition of some different achievements. An absent stat meets none. Conditions
-- about the same thing are measured together, however many there are.
CREATE FUNCTION condition_states(p_player uuid, p_game text, p_achievements text[])
RETURNS TABLE (achievement text, kind text, subject text, at_least numeric, at_most numeric, value numeric,
               holds boolean)
LANGUAGE sql STABLE AS $$
    SELECT c.achievement, kind, subject, at_least, at_most, value,
           coalesce(value BETWEEN coalesce(at_least, value) AND coalesce(at_most, value), false)
    FROM (SELECT kind, subject, array_agg(achievement) AS achievements, array_agg(at_least) AS lows,
                 array_agg(at_most) AS highs, CASE kind
              WHEN 'stat' THEN (SELECT value FROM stat_value(p_player, p_game, subject, c.scope))
              WHEN 'journal' THEN (SELECT count(*) FROM journal_entries
                                   WHERE player_id = p_player AND journal = subject AND state >= c.scope)
              ELSE (SELECT count(*) FROM unlocks WHERE player_id = p_player AND achievement = subject)
              END AS value
          FROM unnest(p_achievements) asked, -- with = ANY, a plan may compare each row with the whole array
               LATERAL (SELECT * FROM conditions WHERE game = p_game AND achievement = asked OFFSET 0) c
          GROUP BY kind, subject, scope OFFSET 0) measured,
         unnest(achievements, lows, highs) c (achievement, at_least, at_most)
$$;

CREATE FUNCTION has_unlocked(p_player uuid, p_achievement text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM unlocks WHERE player_id = p_player AND achievement = p_achievement);
END $$;

-- By stat and scope, the bounds of the achievements that a player lacks: each at_most, then each at_least,
-- lowest first. One has an id only if reaching it is all that a visible achievement asks.
CREATE FUNCTION stat_targets(p_player uuid, p_game text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (WITH bounds AS (
                SELECT DISTINCT subject, scope, side, bound,
                       (SELECT id FROM achievements WHERE game = p_game AND id = achievement
                                                      AND is_alone AND at_most IS NULL AND NOT hidden) AS id
                FROM (SELECT *, count(*) OVER (PARTITION BY achievement) = 1 AS is_alone
                      FROM conditions WHERE game = p_game) c,
                     LATERAL (VALUES ('at_least', at_least), ('at_most', at_most)) sides (side, bound)
                WHERE kind = 'stat' AND bound IS NOT NULL AND NOT has_unlocked(p_player, achievement)),
            scopes AS (
                SELECT subject, scope,
                       jsonb_agg(jsonb_build_object('id', id, side, bound) ORDER BY side DESC, bound, id) AS list
                FROM bounds GROUP BY subject, scope)
            SELECT jsonb_object_agg(subject, lists)
            FROM (SELECT subject, jsonb_object_agg(scope, list) AS lists FROM scopes GROUP BY subject) named);
END $$;

-- Returns those that the player didn't have, or null.
CREATE FUNCTION unlocks_add(p_player uuid, p_game text, p_achievements text[]) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    v_added text[];
BEGIN
    WITH added AS (
        INSERT INTO unlocks SELECT p_player, unnest(p_achievements) ON CONFLICT DO NOTHING
        RETURNING achievement)
    SELECT array_agg(achievement) INTO v_added FROM added;
    PERFORM tally_add(p_game, v_added, 1) WHERE v_added IS NOT NULL;
    RETURN v_added;
END $$;

-- Unlocks the candidates whose conditions all hold, then those that required them, and so on.
-- Returns all that it unlocked, or null.
CREATE FUNCTION achievements_award(p_player uuid, p_game text, p_candidates text[]) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    v_earned text[];
    v_unlocked text[];
BEGIN
    WHILE p_candidates <> '{}' LOOP
        p_candidates := ARRAY(SELECT id FROM (SELECT DISTINCT unnest(p_candidates)) candidates (id)
                              WHERE NOT has_unlocked(p_player, id));
        EXIT WHEN p_candidates = '{}';
        SELECT array_agg(achievement ORDER BY (SELECT position FROM achievements WHERE game = p_game AND id = achievement))
        INTO v_earned FROM (SELECT achievement FROM condition_states(p_player, p_game, p_candidates)
                            GROUP BY achievement HAVING bool_and(holds)) earned;
        EXIT WHEN v_earned IS NULL;
        v_unlocked := v_unlocked || unlocks_add(p_player, p_game, v_earned);
        p_candidates := achievements_about(p_game, 'achievement', v_earned);
    END LOOP;
    RETURN v_unlocked;
END $$;

-- Whether a player's own updates could meet each of an achievement's conditions.
CREATE FUNCTION is_in_players_hands(p_game text, p_achievement text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM conditions WHERE game = p_game AND achievement = p_achievement
        AND CASE kind WHEN 'stat' THEN (SELECT server_only FROM stat_rules WHERE game = p_game AND name = subject)
                      ELSE kind = 'achievement' END);
END $$;

-- An update's `unlock`. `unlocked` has those that are new. An offer may name one whose conditions held
-- once, since the device could as well offer the values that meet them.
CREATE FUNCTION achievements_claim(p_me caller, p_ids text[], p_place text, p_is_offer boolean,
                                   OUT unlocked text[], OUT refusals text[])
LANGUAGE plpgsql AS $$
BEGIN
    SELECT array_agg(claimed) FILTER (WHERE NOT is_automatic), array_agg(CASE
               WHEN is_automatic THEN item_refuse(p_place, '/unlock/' || n - 1, format(
                   'the achievement "%s" has conditions, so only the server unlocks it', claimed))
               ELSE update_defer(p_me, claimed, ROW(n, '', 'unlock', 0, 1, now_ms(), NULL)::stat_item, p_place) END)
           FILTER (WHERE is_automatic IS NOT FALSE)
    INTO unlocked, refusals
    FROM (SELECT claimed, n, (SELECT is_automatic AND NOT (p_is_offer AND is_in_players_hands(game, id))
                              FROM achievements WHERE game = p_me.game AND id = claimed) AS is_automatic
          FROM unnest(p_ids) WITH ORDINALITY c (claimed, n) OFFSET 0) claims;
    unlocked := unlocks_add(p_me.owner_id, p_me.game, unlocked);
END $$;

-- With one condition that counts up, progress is that count. Otherwise it is conditions met. A hidden
-- achievement's id can give it away, so until it is unlocked only an operator sees that.
CREATE FUNCTION achievements_json(p_player uuid, p_game text, p_is_operator boolean) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(array_to_json(array_agg(shown ORDER BY a.position))::text, '[]')
    FROM (SELECT nullif(tally(p_game, ''), 0) AS players OFFSET 0) game,
         (SELECT id, min(value) AS value, min(target) AS target FROM (
              SELECT id, NULL::numeric AS value, NULL::numeric AS target FROM achievements WHERE game = p_game
              UNION ALL
              SELECT achievement, CASE WHEN count(*) = 1 AND min(at_most) IS NULL THEN coalesce(min(value), 0)
                                       ELSE count(*) FILTER (WHERE holds) END,
                     CASE WHEN count(*) = 1 AND min(at_most) IS NULL THEN trim_scale(min(at_least)) ELSE count(*) END
              FROM condition_states(p_player, p_game, ARRAY(SELECT id FROM achievements WHERE game = p_game))
              GROUP BY achievement) both_lists GROUP BY id) measured,
         LATERAL (SELECT *, (SELECT unlocked_at FROM unlocks WHERE player_id = p_player AND achievement = id)
                  FROM achievements WHERE game = p_game AND id = measured.id OFFSET 0) a,
         LATERAL (SELECT NOT hidden OR unlocked_at IS NOT NULL AS is_open) o,
         LATERAL (
            SELECT CASE WHEN is_open OR p_is_operator THEN a.id ELSE 'hidden-' || position END AS id,
                   CASE WHEN is_open THEN name END AS name,
                   CASE WHEN is_open THEN description END AS description, hidden,
                   rfc3339(unlocked_at) AS unlocked_at,
                   CASE WHEN is_open THEN ('{"value":' || CASE WHEN unlocked_at IS NULL THEN least(value, target)
                                                               ELSE target END || ',"target":' || target || '}')::json
                   END AS progress,
                   CASE WHEN is_open THEN stat_number((SELECT coalesce(sum(count), 0) FROM tallies
                                                       WHERE game = p_game AND achievement = a.id) / players)
                   END AS rarity) shown
$$;
