-- Applying a call's updates: all of them, or none.

-- A stat's update needs no such call, since slot_list() also looks at when each stat changed.
CREATE FUNCTION progress_changed(p_owner uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE vaults SET progress_tag = random_tag() WHERE id = p_owner;
END $$;

CREATE FUNCTION refuse_update(p_pointer text, p_fault text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('invalid_update', format('%s: %s. Nothing was applied.', p_pointer, p_fault),
                  json_build_object('pointer', p_pointer))
$$;

-- Accounts for a row that an item has just added. p_room is what this returned for the last such
-- row of the call, or null: the player's rows are counted only once.
CREATE FUNCTION progress_room_take(p_me caller, p_room bigint, p_pointer text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    v_room bigint := p_room - 1;
BEGIN
    IF v_room IS NULL THEN
        SELECT limits_progress_rows - (SELECT count(*) FROM stats WHERE player_id = p_me.owner_id)
               - (SELECT count(*) FROM journal_entries WHERE player_id = p_me.owner_id)
        INTO v_room FROM games WHERE id = p_me.game;
    END IF;
    IF v_room < 0 THEN
        PERFORM refuse_update(p_pointer, format('a player may have %s stats, scopes and journal '
            'entries in all (limits.progress_rows)', (game_find(p_me.game)).limits_progress_rows));
    END IF;
    RETURN v_room;
END $$;

-- Returns the reply's JSON. p_place is where the updates are in the request, as a JSON pointer.
CREATE FUNCTION progress_apply(p_me caller, p_updates updates, p_place text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_stat record;
    v_stats text[];
    v_room bigint;
    v_was_known boolean;
    v_discovered text[];
    v_candidates text[]; -- achievements whose conditions may hold now
    v_unlocked text[];
BEGIN
    FOR i IN 1 .. coalesce(cardinality(p_updates.stat_names), 0) LOOP
        CONTINUE WHEN v_stats[i] IS NOT NULL;
        v_stat := stat_update(p_me, p_updates, p_updates.stat_names[i], p_place, v_stats, v_room, v_candidates);
        v_stats := v_stat.shown;
        v_room := v_stat.room;
        v_candidates := v_stat.candidates;
    END LOOP;

    IF p_updates.journal_names IS NOT NULL THEN
        FOR i IN 1 .. cardinality(p_updates.journal_names) LOOP
            v_was_known := journal_advance(p_me.owner_id, p_updates.journal_names[i],
                                           p_updates.journal_entries[i], p_updates.journal_states[i]);
            CONTINUE WHEN v_was_known;
            v_room := progress_room_take(p_me, v_room, p_place || '/journal/' || i - 1);
            v_discovered := array_append(v_discovered, '{"name":' || to_json(p_updates.journal_names[i])
                || ',"entry":' || to_json(p_updates.journal_entries[i])
                || ',"state":"' || p_updates.journal_states[i] || '"}');
        END LOOP;
        v_candidates := v_candidates || achievements_about(p_me.game, 'journal', p_updates.journal_names);
    END IF;
    IF p_updates.unlocks IS NOT NULL THEN
        v_unlocked := achievements_claim(p_me, p_updates.unlocks, p_place);
        v_candidates := v_candidates || achievements_about(p_me.game, 'achievement', v_unlocked);
    END IF;
    IF v_candidates <> '{}' THEN
        v_unlocked := v_unlocked || achievements_award(p_me.owner_id, p_me.game, v_candidates);
    END IF;

    IF v_unlocked IS NOT NULL OR p_updates.journal_names IS NOT NULL THEN
        PERFORM progress_changed(p_me.owner_id);
    END IF;
    RETURN '{"stats":[' || coalesce(array_to_string(v_stats, ','), '')
        || '],"unlocked":' || coalesce(array_to_json(v_unlocked), '[]')
        || ',"discovered":[' || coalesce(array_to_string(v_discovered, ','), '') || ']}';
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
    v_fingerprint bytea;
    v_reply reply;
BEGIN
    v_me := authenticate_writer(p_credential);
    IF p_key IS NULL THEN
        RETURN answer(200, progress_apply(v_me, p_updates, ''));
    END IF;
    v_fingerprint := fingerprint(updates_plain(p_updates)::text);
    v_reply := key_replay(v_me.owner_id, p_key, v_fingerprint);
    IF v_reply.status IS NULL THEN
        v_reply := answer(200, progress_apply(v_me, p_updates, ''));
        PERFORM key_remember(v_me.owner_id, p_key, v_fingerprint, v_reply);
    END IF;
    RETURN v_reply;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, NULL, SQLERRM);
END $$;

-- p_part is stats, achievements, journals or settings.
CREATE FUNCTION progress_json(p_player uuid, p_game text, p_part text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN '{"' || p_part || '":' || CASE p_part
        WHEN 'stats' THEN stats_json(p_player, p_game)
        WHEN 'achievements' THEN achievements_json(p_player, p_game)
        WHEN 'journals' THEN journals_json(p_player)
        WHEN 'settings' THEN settings_json(p_player, p_game) END || '}';
END $$;

CREATE FUNCTION progress_get(p_credential credential, p_part text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate(p_credential);
    RETURN answer(200, progress_json(v_me.owner_id, v_me.game, p_part));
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
    INSERT INTO settings AS s SELECT p_account, document FROM settings WHERE player_id = p_guest
    ON CONFLICT (player_id) DO UPDATE SET document = merge_patch(excluded.document, s.document);
    PERFORM progress_catch_up(p_account, v_game);
    PERFORM progress_changed(p_account);
END $$;
