-- From a checked game document to the rows that updates consult, and on to existing players.

CREATE FUNCTION achievements_define(p_game text, p_achievements json) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM achievements WHERE game = p_game;
    DELETE FROM conditions WHERE game = p_game;
    DELETE FROM thresholds WHERE game = p_game;
    INSERT INTO achievements
    SELECT p_game, id, n, coalesce(a ->> 'name', id), a ->> 'description',
           coalesce((a ->> 'hidden')::boolean, false), a -> 'when' IS NOT NULL
    FROM json_each(p_achievements) WITH ORDINALITY defined (id, a, n);
    INSERT INTO conditions
    SELECT p_game, id, kind, name_of(c -> kind),
           coalesce(name_of(c -> 'scope'), nullif(word_of(c -> 'state'), 'new'), ''),
           CASE kind WHEN 'achievement' THEN 1 ELSE (c -> 'at_least')::numeric END,
           (c -> 'at_most')::numeric
    FROM jsonb_each(p_achievements::jsonb) defined (id, a), jsonb_array_elements(a -> 'when') c,
         unnest('{stat,journal,achievement}'::text[]) kind
    WHERE c ? kind;
    INSERT INTO thresholds
    SELECT DISTINCT game, kind, subject, scope, bound, achievement
    FROM conditions, unnest(ARRAY[at_least, at_most]) bound WHERE game = p_game AND bound IS NOT NULL;
$$;

CREATE FUNCTION leaderboards_define(p_game text, p_boards jsonb) RETURNS void
LANGUAGE sql AS $$
    WITH defined AS (
        INSERT INTO leaderboards AS l (game, id, stat, scope, sign, period_unit, is_active, is_complete)
        SELECT p_game, id, name_of(b -> 'stat'), coalesce(name_of(b -> 'scope'), ''),
               CASE word_of(b -> 'order') WHEN 'asc' THEN 1 ELSE -1 END,
               CASE word_of(b -> 'reset') WHEN 'daily' THEN 'day' WHEN 'weekly' THEN 'week'
                                          WHEN 'monthly' THEN 'month' ELSE '' END,
               true, false
        FROM jsonb_each(p_boards) boards (id, b)
        ON CONFLICT (game, id, stat, scope, sign, period_unit)
        DO UPDATE SET is_active = true, is_complete = l.is_complete AND l.is_active
        RETURNING number)
    UPDATE leaderboards SET is_active = false
    WHERE game = p_game AND is_active AND number NOT IN (SELECT number FROM defined)
$$;

CREATE FUNCTION stats_define(p_game text, p_stats jsonb) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM stat_rules WHERE game = p_game;
    INSERT INTO stat_rules
    SELECT p_game, name, (rule -> 'min')::numeric, (rule -> 'max')::numeric,
           (rule -> 'max_change')::numeric, coalesce((rule -> 'increment_only')::boolean, false),
           coalesce((rule -> 'server_only')::boolean, false), stat_number((rule -> 'default')::numeric),
           coalesce(word_of(rule -> 'total'), 'sum'), 'condition' = ANY (uses),
           'resetting' = ANY (uses), coalesce(numbers, '{}'), coalesce(scopes, '{}'), coalesce(signs, '{}'),
           rule -> 'total' IS NOT NULL
    FROM (SELECT name, p_stats -> name AS rule, array_agg(use) AS uses
          FROM (SELECT jsonb_object_keys(p_stats) COLLATE "C", 'rule'
                UNION SELECT subject, 'condition' FROM conditions WHERE game = p_game AND kind = 'stat'
                UNION SELECT stat, CASE period_unit WHEN '' THEN 'lasting' ELSE 'resetting' END
                      FROM leaderboards WHERE game = p_game AND is_active) named (name, use)
          GROUP BY name) stats,
         LATERAL (SELECT array_agg(number) AS numbers, array_agg(scope) AS scopes, array_agg(sign) AS signs
                  FROM leaderboards
                  WHERE game = p_game AND stat = name AND is_active AND period_unit = '') lasting;
$$;

CREATE FUNCTION definitions_apply(p_game text, p_document json, p_cleaned json) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_new jsonb := p_cleaned::jsonb;
    v_old jsonb := (SELECT document::jsonb FROM game_documents WHERE game = p_game FOR UPDATE);
BEGIN
    PERFORM achievements_define(p_game, p_cleaned -> 'achievements');
    PERFORM leaderboards_define(p_game, v_new -> 'leaderboards');
    PERFORM stats_define(p_game, v_new -> 'stats');
    INSERT INTO game_documents
    VALUES (p_game, p_document, coalesce((v_new -> 'strict')::boolean, false),
            coalesce(v_new -> 'settings', '{}'))
    ON CONFLICT (game) DO UPDATE
    SET document = excluded.document, is_strict = excluded.is_strict, settings = excluded.settings;
    UPDATE game_documents
    SET refused_words = ARRAY(SELECT jsonb_array_elements_text(v_new -> 'display_names' -> 'refuse')),
        allowed_words = ARRAY(SELECT jsonb_array_elements_text(v_new -> 'display_names' -> 'allow'))
    WHERE game = p_game;
    UPDATE game_documents SET catch_up_at = '-infinity', catch_up_id = NULL
    WHERE game = p_game AND (v_old -> 'stats', v_old -> 'achievements', v_old -> 'leaderboards', v_old -> 'strict')
          IS DISTINCT FROM (v_new -> 'stats', v_new -> 'achievements', v_new -> 'leaderboards', v_new -> 'strict');
END $$;

-- Brings a player's scores and unlocks in line with the definitions and with their stats.
CREATE FUNCTION progress_catch_up(p_player uuid, p_game text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM waiting_apply(p_player, p_game);
    PERFORM scores_rebuild(p_player, p_game);
    IF achievements_award(p_player, p_game, ARRAY(
        SELECT achievement FROM thresholds
        WHERE game = p_game AND kind = 'stat' AND subject = ANY (ARRAY(
                  SELECT DISTINCT name FROM stats WHERE player_id = p_player))
        UNION SELECT achievement FROM thresholds WHERE game = p_game AND kind = 'journal'
              AND EXISTS (SELECT FROM journal_entries WHERE player_id = p_player)
        UNION SELECT achievement FROM thresholds WHERE game = p_game AND kind = 'achievement'
              AND EXISTS (SELECT FROM unlocks WHERE player_id = p_player))) IS NOT NULL THEN
        PERFORM progress_changed(p_player);
    END IF;
END $$;

-- A job: takes a few more players of p_game (null: of any game) through new definitions. A write
-- that began under the old ones holds its player's lock, so this sees what it wrote.
CREATE FUNCTION catch_up_step(p_game text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_game game_documents;
    v_next record;
BEGIN
    SELECT game, catch_up_at, catch_up_id INTO v_game.game, v_game.catch_up_at, v_game.catch_up_id
    FROM game_documents WHERE catch_up_at IS NOT NULL AND game = coalesce(p_game, game)
    ORDER BY random() LIMIT 1 FOR UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    SELECT * INTO v_next FROM players_after(v_game.game, v_game.catch_up_at, v_game.catch_up_id, 32);
    PERFORM lock_vault(id) FROM unnest(v_next.ids) id;
    PERFORM progress_catch_up(id, v_game.game) FROM unnest(v_next.ids) id;
    UPDATE game_documents
    SET catch_up_at = CASE WHEN NOT v_next.is_end THEN v_next.last_at END,
        catch_up_id = CASE WHEN NOT v_next.is_end THEN v_next.last_id END
    WHERE game = v_game.game;
    UPDATE leaderboards SET is_complete = true WHERE v_next.is_end AND game = v_game.game AND is_active;
    RETURN true;
END $$;
