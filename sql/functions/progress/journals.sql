-- Journals. An entry only moves forward (absent, new, seen), so updates can come in any order.

-- Returns whether the player already had the entry.
CREATE FUNCTION journal_advance(p_player uuid, p_journal text, p_entry text, p_state text)
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO journal_entries VALUES (p_player, p_journal, p_entry, p_state) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN false;
    END IF;
    UPDATE journal_entries SET state = p_state
    WHERE player_id = p_player AND journal = p_journal AND entry = p_entry AND state < p_state;
    RETURN true;
END $$;

-- A call's journal items. `discovered` has the JSON of those that are new to the player.
CREATE FUNCTION journals_update(p_me caller, p_updates updates, p_place text, p_room bigint,
                                OUT discovered text[], OUT refusals text[])
LANGUAGE plpgsql AS $$
DECLARE
    v_item record;
BEGIN
    FOR v_item IN SELECT * FROM unnest(p_updates.journal_names, p_updates.journal_entries, p_updates.journal_states)
                                WITH ORDINALITY item (name, entry, state, n) LOOP
        CONTINUE WHEN journal_advance(p_me.owner_id, v_item.name, v_item.entry, v_item.state);
        p_room := progress_room(p_me, p_room - 1);
        IF p_room >= 0 THEN
            discovered := array_append(discovered, '{"name":' || to_json(v_item.name) || ',"entry":'
                || to_json(v_item.entry) || ',"state":"' || v_item.state || '"}');
        ELSE
            refusals := array_append(refusals, item_refuse(p_place, '/journal/' || v_item.n - 1,
                format('the journal "%s" %s', v_item.name, no_room_fault(p_me))));
            DELETE FROM journal_entries
            WHERE player_id = p_me.owner_id AND journal = v_item.name AND entry = v_item.entry;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION journals_json(p_player uuid) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce('{' || string_agg(to_json(journal) || ':{' || entries || '}', ',') || '}', '{}')
    FROM (SELECT journal, string_agg(to_json(entry) || ':"' || state || '"', ',') AS entries
          FROM journal_entries WHERE player_id = p_player GROUP BY journal) journals
$$;
