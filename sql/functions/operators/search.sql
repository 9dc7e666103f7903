-- Finding players by any word of their names. Every search is one range of an index, so its cost
-- doesn't grow with the number of matches.

-- Text as it is compared: with no accents, and with one space for any punctuation. Text that is all
-- punctuation stays as it is. Letters outside ASCII must come without case, as in a name's key.
CREATE FUNCTION search_form(p_text text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT left(coalesce(nullif(btrim(regexp_replace(
        translate(lower(regexp_replace(normalize(p_text, NFKD), '[\u0300-\u036f]', '', 'g') COLLATE "C"),
                  U&'\00f8\0142\0111\0131', 'oldi'),
        '[^0-9a-z\u00c0-\u1fff\u2070-\u2fff\u3004-\U0010ffff]+', ' ', 'g')), ''), p_text), 256)
$$;

-- For "Ann.Smith@x": "ann smith x", "smith x" and "x".
CREATE FUNCTION search_phrases_of(p_text text) RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_to_string(words[first:], ' ')
    FROM string_to_array(search_form(p_text), ' ') words, generate_subscripts(words, 1) first
$$;

-- Follows any change to a player's names or identities. The caller holds the player's lock.
CREATE FUNCTION search_update(p_player uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM search_phrases WHERE player_id = p_player;
    INSERT INTO search_phrases
    SELECT DISTINCT id, phrase, game
    FROM players, unnest(ARRAY[display_key, username_key, external_id] || ARRAY(
             SELECT provider || ':' || subject FROM identities WHERE player_id = p_player)) name,
         search_phrases_of(name) phrase
    WHERE id = p_player;
END $$;

-- A job: adds a batch of the players who were there before search_phrases was.
CREATE FUNCTION search_backlog_step() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_backlog search_backlog;
    v_next record;
    v_player uuid;
BEGIN
    SELECT * INTO v_backlog FROM search_backlog ORDER BY game LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    SELECT * INTO v_next FROM players_after(v_backlog.game, v_backlog.last_at, v_backlog.last_id, 200);
    FOREACH v_player IN ARRAY v_next.ids LOOP
        PERFORM lock_vault(v_player), search_update(v_player);
    END LOOP;
    UPDATE search_backlog SET last_at = v_next.last_at, last_id = v_next.last_id WHERE game = v_backlog.game;
    DELETE FROM search_backlog WHERE game = v_backlog.game AND v_next.is_end;
    RETURN true;
END $$;
