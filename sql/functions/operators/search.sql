-- Finding players by any word of their names. Every search is one range of an index, so its cost
-- doesn't grow with the number of matches.

-- Text as it is compared: with no accents or capitals, and with one space for any punctuation. Text
-- that is all punctuation stays as it is. An external id or an identity comes with its capitals, and
-- lower() knows only ASCII in a database with no locale, so Latin, Greek and Cyrillic ones are listed.
CREATE FUNCTION search_form(p_text text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT left(coalesce(nullif(btrim(regexp_replace(
        translate(replace(lower(regexp_replace(normalize(p_text, NFKD), '[\u0300-\u036f]', '', 'g') COLLATE "C"),
                          'ß', 'ss'),
                  'øłđıØŁĐÆŒÐÞςΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЂЄЅІЈЉЊЋЏҐ',
                  'oldioldæœðþσαβγδεζηθικλμνξοπρστυφχψωабвгдежзиклмнопрстуфхцчшщъыьэюяђєѕіјљњћџґ'),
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

-- The matching players, each once, with the key that orders them. First come those whose id starts
-- with the text, or whose whole username, external id or identity it is. p_folded is the text
-- without case or Unicode form.
CREATE FUNCTION players_matching(p_game text, p_text text, p_folded text, p_after text[], p_limit integer)
RETURNS TABLE (id uuid, key text[])
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_digits text := substring(replace(p_folded, '-', '') FROM '^(?:player +)?([0-9a-f]{4,32})$');
    v_phrase text := search_form(p_folded);
    v_after_phrase text := coalesce(p_after[1], '');
    v_after_id uuid := coalesce(p_after[2]::uuid, nil_id());
    v_exact uuid[] := ARRAY(
        SELECT p.id FROM players p
        WHERE game || '' = p_game AND p.id BETWEEN rpad(v_digits, 32, '0')::uuid AND rpad(v_digits, 32, 'f')::uuid
        UNION SELECT p.id FROM players p WHERE game = p_game AND username_key = p_folded
        UNION SELECT p.id FROM players p WHERE game = p_game AND external_id = p_text
        UNION SELECT player_id FROM identities WHERE game = p_game AND subject = p_text
        UNION SELECT player_id FROM identities
              WHERE (game, provider, subject) = (p_game, split_part(p_folded, ':', 1), substring(p_text FROM ':(.*)')));
BEGIN
    RETURN QUERY
    (SELECT exact, ARRAY['', exact::text] FROM unnest(v_exact) exact
     WHERE v_after_phrase = '' AND exact > v_after_id ORDER BY exact)
    UNION ALL
    (SELECT player_id, ARRAY[phrase COLLATE "default", player_id::text] FROM search_phrases s
     WHERE game = p_game AND phrase <= v_phrase || chr(1114111) AND player_id <> ALL (v_exact)
       AND (phrase, player_id) > (CASE v_after_phrase WHEN '' THEN v_phrase ELSE v_after_phrase END,
                                  CASE v_after_phrase WHEN '' THEN nil_id() ELSE v_after_id END)
       AND phrase = (SELECT min(phrase) FROM search_phrases WHERE player_id = s.player_id AND phrase >= v_phrase)
     ORDER BY phrase, player_id LIMIT p_limit)
    LIMIT p_limit;
END $$;

-- With no text, the newest players.
CREATE FUNCTION player_search(p_credential credential, p_text text, p_folded text, p_limit integer,
                              p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_after text[] := p_after::text[];
    v_items text[];
    v_keys text[];
BEGIN
    PERFORM operator_game(p_credential);
    IF p_text IS NULL THEN
        SELECT array_agg(support_json(id)), array_agg(ARRAY[created_at::text, id::text]::text)
        INTO v_items, v_keys
        FROM (SELECT id, created_at FROM players
              WHERE game = p_credential.game AND (created_at, id)
                    < (coalesce(v_after[1]::timestamptz, 'infinity'), coalesce(v_after[2]::uuid, nil_id()))
              ORDER BY created_at DESC, id DESC LIMIT p_limit + 1) newest;
    ELSE
        SELECT array_agg(support_json(id)), array_agg(key::text) INTO v_items, v_keys
        FROM players_matching(p_credential.game, p_text, p_folded, v_after, p_limit + 1);
    END IF;
    RETURN answer(200, page_of('players', v_items, v_keys, p_limit));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
