-- Applying a call's updates: all of them or none, except in a series (see series.sql).

-- A stat's update needs no such call, since slot_list() also looks at when each stat changed.
CREATE FUNCTION progress_changed(p_owner uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE vaults SET progress_tag = random_tag() WHERE id = p_owner;
END $$;

-- An item breaks a rule. p_place is where the updates are in the request, as a JSON pointer, and
-- the whole call is refused. For a series it is null, and this returns an entry for the reply's
-- `refused`: p_applied of the item's updates count all the same.
CREATE FUNCTION item_refuse(p_place text, p_item text, p_fault text, p_applied integer DEFAULT 0,
                            p_code text DEFAULT 'invalid_update') RETURNS text
LANGUAGE sql AS $$
    SELECT refuse('invalid_update', format('%s: %s. Nothing was applied.', p_place || p_item, p_fault),
                  json_build_object('pointer', p_place || p_item)) WHERE p_place IS NOT NULL;
    SELECT json_build_object('pointer', p_item, 'code', p_code, 'applied', p_applied,
                             'detail', upper(left(p_fault, 1)) || substr(p_fault, 2) || '.')::text;
$$;

-- How many more rows the player may have. They are counted once a call: p_known is null until then.
CREATE FUNCTION progress_room(p_me caller, p_known bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    IF p_known IS NULL THEN
        SELECT limits_progress_rows - (SELECT count(*) FROM stats WHERE player_id = p_me.owner_id)
               - (SELECT count(*) FROM journal_entries WHERE player_id = p_me.owner_id)
        INTO p_known FROM games WHERE id = p_me.game;
    END IF;
    RETURN p_known;
END $$;

CREATE FUNCTION no_room_fault(p_me caller) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('has no room: a player may have %s stats, scopes and journal entries in all '
                  '(limits.progress_rows)', (game_find(p_me.game)).limits_progress_rows)
$$;

-- stat_update() for each stat of a call. `shown` is in the order of the call's items.
CREATE FUNCTION stats_update(p_me caller, p_updates updates, p_times integer[], p_made_ms bigint[],
                             p_offers jsonb[], p_place text) RETURNS stat_outcome
LANGUAGE plpgsql AS $$
DECLARE
    v_name text;
    v_items stat_item[];
    v_one stat_outcome;
    v_shown text[] := array_fill(NULL::text, ARRAY[cardinality(p_updates.stat_names)]);
    v_refusals text[];
    v_candidates text[];
BEGIN
    FOR v_name, v_items IN
        SELECT name, array_agg(ROW(n, scope, operation, round(operand::numeric, 6), coalesce(times, 1),
                                   made_ms, offer)::stat_item ORDER BY n)
        FROM unnest(p_updates.stat_names, p_updates.stat_scopes, p_updates.stat_operations, p_updates.stat_operands,
                    p_times, p_made_ms, p_offers)
             WITH ORDINALITY item (name, scope, operation, operand, times, made_ms, offer, n)
        WHERE coalesce(times, 1) > 0 GROUP BY name ORDER BY min(n)
    LOOP
        v_one := stat_update(p_me, v_name, v_items, p_place, v_one.room);
        v_refusals := v_refusals || v_one.refusals;
        v_candidates := v_candidates || v_one.candidates;
        FOR i IN 1 .. cardinality(v_items) LOOP
            v_shown[v_items[i].number] := v_one.shown[i];
        END LOOP;
    END LOOP;
    RETURN ROW(v_one.room, v_shown, v_refusals, v_candidates)::stat_outcome;
END $$;

-- A reply's JSON. Only in a series does it have refusals.
CREATE FUNCTION progress_body(p_stats text[], p_discovered text[], p_unlocked text[], p_refusals text[]) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"stats":[' || coalesce(array_to_string(p_stats, ','), '')
        || '],"discovered":[' || coalesce(array_to_string(p_discovered, ','), '')
        || '],"unlocked":' || coalesce(array_to_json(p_unlocked), '[]')::text
        || coalesce(',"refused":[' || array_to_string(p_refusals, ',') || ']', '') || '}'
$$;

-- Returns the reply's JSON. For p_place see item_refuse(). The last four are for a series.
CREATE FUNCTION progress_apply(p_me caller, p_updates updates, p_place text, p_times integer[] DEFAULT NULL,
                               p_made_ms bigint[] DEFAULT NULL, p_offers jsonb[] DEFAULT NULL,
                               p_is_offer boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_step stat_outcome;
    v_discovered text[];
    v_unlocked text[];
BEGIN
    -- The commonest call needs no query to group its items.
    IF cardinality(p_updates.stat_names) = 1 AND coalesce(p_times[1], 1) > 0 THEN
        v_step := stat_update(p_me, p_updates.stat_names[1], ARRAY[ROW(
            1, p_updates.stat_scopes[1], p_updates.stat_operations[1], round(p_updates.stat_operands[1]::numeric, 6),
            coalesce(p_times[1], 1), p_made_ms[1], p_offers[1])::stat_item], p_place, NULL);
    ELSIF p_updates.stat_names IS NOT NULL THEN
        v_step := stats_update(p_me, p_updates, p_times, p_made_ms, p_offers, p_place);
    END IF;

    IF p_updates.journal_names IS NOT NULL THEN
        SELECT discovered, v_step.refusals || refusals INTO v_discovered, v_step.refusals
        FROM journals_update(p_me, p_updates, p_place, v_step.room);
        v_step.candidates := v_step.candidates || achievements_about(p_me.game, 'journal', p_updates.journal_names);
    END IF;
    IF p_updates.unlocks IS NOT NULL THEN
        SELECT unlocked, v_step.refusals || refusals INTO v_unlocked, v_step.refusals
        FROM achievements_claim(p_me, p_updates.unlocks, p_place, p_is_offer);
        v_step.candidates := v_step.candidates || achievements_about(p_me.game, 'achievement', v_unlocked);
    END IF;
    IF v_step.candidates <> '{}' THEN
        v_unlocked := v_unlocked || achievements_award(p_me.owner_id, p_me.game, v_step.candidates);
    END IF;

    IF v_unlocked IS NOT NULL OR p_updates.journal_names IS NOT NULL THEN
        PERFORM progress_changed(p_me.owner_id);
    END IF;
    RETURN progress_body(v_step.shown, v_discovered, v_unlocked,
                         CASE WHEN p_place IS NULL THEN coalesce(v_step.refusals, '{}') END);
END $$;

-- For a fingerprint: 3.0 and 3 are the same request.
CREATE FUNCTION updates_plain(p_updates updates) RETURNS updates
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    p_updates.stat_operands := ARRAY(SELECT stat_number(operand::numeric)::text
                                     FROM unnest(p_updates.stat_operands) operand);
    RETURN p_updates;
END $$;

CREATE FUNCTION progress_post(p_credential credential, p_key text, p_updates updates) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_write keyed_write;
BEGIN
    v_me := authenticate_writer(p_credential);
    IF p_key IS NULL THEN
        RETURN answer(200, progress_apply(v_me, p_updates, ''));
    END IF;
    v_write := keyed_begin(v_me, p_key, updates_plain(p_updates)::text);
    IF v_write.is_repeat THEN
        RETURN v_write.first_reply;
    END IF;
    RETURN keyed_end(v_write, answer(200, progress_apply(v_me, p_updates, '')));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, NULL, SQLERRM);
END $$;

-- p_part is stats, achievements, journals or settings.
CREATE FUNCTION progress_json(p_player uuid, p_game text, p_part text, p_is_operator boolean DEFAULT false)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN '{"' || p_part || '":' || CASE p_part
        WHEN 'stats' THEN stats_json(p_player, p_game)
        WHEN 'achievements' THEN achievements_json(p_player, p_game, p_is_operator)
        WHEN 'journals' THEN journals_json(p_player)
        WHEN 'settings' THEN settings_json(p_player, p_game) END || '}';
END $$;

CREATE FUNCTION progress_get(p_credential credential, p_part text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate(p_credential);
    RETURN answer(200, progress_json(v_me.owner_id, v_me.game, p_part, v_me.is_operator));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- For the player's export. It includes unlocks that the game no longer defines.
CREATE FUNCTION progress_export(p_player uuid) RETURNS TABLE (name text, body text)
LANGUAGE sql STABLE AS $$
    SELECT part, progress_json(id, game, part)
    FROM players, unnest('{stats,achievements,journals,settings}'::text[]) part WHERE id = p_player
    UNION ALL
    SELECT 'unlocks', '{"unlocks":' || coalesce(json_object_agg(achievement, rfc3339(unlocked_at)), '{}') || '}'
    FROM unlocks WHERE player_id = p_player
    UNION ALL
    SELECT 'waiting', '{"waiting":' || json_agg(shown) || '}'
    FROM (SELECT name, scope, operation, operand FROM waiting_updates WHERE player_id = p_player) shown
    HAVING count(*) > 0
    UNION ALL
    SELECT 'scores', '{"scores":' || coalesce(json_agg(shown), '[]') || '}'
    FROM (SELECT l.id AS leaderboard, CASE WHEN l.period_unit <> '' THEN s.period END AS period,
                 s.sort_key * l.sign AS value, rfc3339(s.reached_at) AS reached_at
          FROM scores s JOIN leaderboards l ON l.number = s.board WHERE s.player_id = p_player) shown
$$;

-- A guest's progress joins an account's. The guest's own rows go when it is erased.
CREATE FUNCTION progress_merge(p_guest uuid, p_account uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_game text := (SELECT game FROM players WHERE id = p_account);
BEGIN
    PERFORM stats_merge(p_guest, p_account, v_game);
    PERFORM scores_merge(p_guest, p_account, v_game);
    PERFORM unlocks_add(p_account, v_game, ARRAY(SELECT achievement FROM unlocks WHERE player_id = p_guest));
    UPDATE unlocks ours SET unlocked_at = theirs.unlocked_at FROM unlocks theirs
    WHERE ours.player_id = p_account AND theirs.player_id = p_guest
      AND theirs.achievement = ours.achievement AND theirs.unlocked_at < ours.unlocked_at;
    PERFORM journal_advance(p_account, journal, entry, state)
    FROM journal_entries WHERE player_id = p_guest;
    -- Where both chose a setting, the account's choice stands.
    INSERT INTO settings AS s SELECT p_account, document, set_ms FROM settings WHERE player_id = p_guest
    ON CONFLICT (player_id) DO UPDATE
    SET document = merge_patch(excluded.document, s.document), set_ms = excluded.set_ms || s.set_ms;
    UPDATE progress_series SET player_id = p_account WHERE player_id = p_guest;
    PERFORM waiting_add(p_account, name, ROW(NULL, scope, operation, operand, times, made_ms, offer)::stat_item)
    FROM (SELECT * FROM waiting_updates WHERE player_id = p_guest ORDER BY made_ms, operation DESC) theirs;
    PERFORM progress_catch_up(p_account, v_game);
    PERFORM progress_changed(p_account);
END $$;
