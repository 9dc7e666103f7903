-- The names that leaderboards show. C has checked a name's characters, and made its key: the name
-- without letter case or Unicode form.

-- A player with no name gets a stand-in, by which an operator can find them.
CREATE FUNCTION shown_name(p_player uuid, p_display_name text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(p_display_name, 'Player ' || left(p_player::text, 8)) $$;

-- A refused word counts anywhere in a name, except inside an allowed one.
CREATE FUNCTION has_refused_word(p_game text, p_key text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    v_refused text[];
    v_allowed text[];
    v_word text;
BEGIN
    SELECT ARRAY(SELECT word FROM unnest(refused_words) word WHERE strpos(p_key, word) > 0),
           ARRAY(SELECT word FROM unnest(allowed_words) word WHERE strpos(p_key, word) > 0 ORDER BY length(word) DESC)
    INTO v_refused, v_allowed FROM game_documents WHERE game = p_game;
    FOREACH v_word IN ARRAY v_allowed LOOP
        p_key := replace(p_key, v_word, E'\n');
    END LOOP;
    RETURN EXISTS (SELECT FROM unnest(v_refused) word WHERE strpos(p_key, word) > 0);
END $$;

-- A null name clears it. An operator may give any.
CREATE FUNCTION display_name_set(p_me caller, p_name text, p_key text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT p_me.is_operator AND (SELECT name_locked FROM players WHERE id = p_me.owner_id) THEN
        PERFORM refuse('name_locked', 'The game''s operator has locked this player''s display name.');
    ELSIF NOT p_me.is_operator AND has_refused_word(p_me.game, p_key) THEN
        PERFORM refuse('name_refused', 'This game doesn''t allow a word in that name. Choose another.');
    END IF;
    UPDATE players SET display_name = p_name, display_key = p_key WHERE id = p_me.owner_id;
    PERFORM search_update(p_me.owner_id);
END $$;

-- What an operator decided about a guest goes with the guest's name and scores into an account.
CREATE FUNCTION board_standing_merge(p_guest uuid, p_account uuid) RETURNS void
LANGUAGE sql AS $$
    UPDATE players ours
    SET (display_name, display_key, name_locked) = (theirs.display_name, theirs.display_key, theirs.name_locked)
    FROM players theirs
    WHERE ours.id = p_account AND theirs.id = p_guest AND ours.display_name IS NULL AND NOT ours.name_locked;
    UPDATE players SET hidden = true WHERE id = p_account AND (SELECT hidden FROM players WHERE id = p_guest);
    SELECT scores_hide(p_account), search_update(p_account);
$$;
