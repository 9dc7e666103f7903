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

CREATE FUNCTION journals_json(p_player uuid) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce('{' || string_agg(to_json(journal) || ':{' || entries || '}', ',') || '}', '{}')
    FROM (SELECT journal, string_agg(to_json(entry) || ':"' || state || '"', ',') AS entries
          FROM journal_entries WHERE player_id = p_player GROUP BY journal) journals
$$;
