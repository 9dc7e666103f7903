-- Checking a game document. Each refusal names the place, as a JSON pointer, and the cause.

-- The JSON pointer of a member of the object at p_pointer.
CREATE FUNCTION pointer_to(p_pointer text, p_key text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT p_pointer || '/' || replace(replace(p_key, '~', '~0'), '/', '~1')
$$;

CREATE FUNCTION refuse_document(p_pointer text, p_fault text, p_code text DEFAULT 'invalid_game')
RETURNS void
LANGUAGE sql AS $$
    SELECT refuse(p_code, format('%s %s. The game is unchanged.', p_pointer, p_fault),
                  json_build_object('pointer', p_pointer))
$$;

-- The expect_ functions pass an absent value.
CREATE FUNCTION expect_type(p_value jsonb, p_pointer text, p_type text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse_document(p_pointer, format('must be a JSON %s', p_type))
    WHERE jsonb_typeof(p_value) <> p_type
$$;

CREATE FUNCTION expect_keys(p_object jsonb, p_pointer text, p_keys text[]) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_type(p_object, p_pointer, 'object');
    SELECT refuse_document(pointer_to(p_pointer, key),
                           'is not a known key; here the keys are ' || array_to_string(p_keys, ', '),
                           'unknown_field')
    FROM jsonb_object_keys(p_object) key WHERE key <> ALL (p_keys)
$$;

CREATE FUNCTION expect_whole_number(p_value jsonb, p_pointer text, p_lowest bigint, p_highest bigint)
RETURNS void
LANGUAGE sql AS $$
    SELECT refuse_document(p_pointer,
                           format('must be a whole number from %s to %s', p_lowest, p_highest))
    WHERE CASE WHEN jsonb_typeof(p_value) <> 'number' THEN true
               ELSE p_value::numeric % 1 <> 0
                    OR p_value::numeric NOT BETWEEN p_lowest AND p_highest END
$$;

CREATE FUNCTION expect_present(p_object jsonb, p_pointer text, p_key text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse_document(p_pointer, format('needs the key "%s"', p_key)) WHERE NOT p_object ? p_key
$$;

CREATE FUNCTION expect_choice(p_value jsonb, p_pointer text, p_choices text[]) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse_document(p_pointer, 'must be one of: ' || array_to_string(p_choices, ', '))
    WHERE p_value IS NOT NULL AND (word_of(p_value) = ANY (p_choices)) IS NOT TRUE
$$;

CREATE FUNCTION expect_stat_value(p_value jsonb, p_pointer text) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_type(p_value, p_pointer, 'number');
    SELECT refuse_document(p_pointer, 'must fit in 64 bits') WHERE NOT fits_stat(p_value::numeric);
$$;

-- A value that refers to something by its name, which the server's C has checked and trimmed. A scope
-- may also be written as a number.
CREATE FUNCTION expect_reference(p_value jsonb, p_pointer text) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_type(p_value, p_pointer, 'string')
    WHERE p_pointer NOT LIKE '%/scope' OR jsonb_typeof(p_value) <> 'number'
$$;

CREATE FUNCTION name_of(p_value jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE jsonb_typeof(p_value) WHEN 'number' THEN trim_scale(p_value::numeric)::text
                                      ELSE p_value #>> '{}' END
$$;

CREATE FUNCTION word_of(p_value jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT lower(btrim(p_value #>> '{}')) $$;

-- The definitions in one section, which is an object of at most p_max of them.
CREATE FUNCTION section_entries(p_document jsonb, p_section text, p_max integer)
RETURNS TABLE (pointer text, definition jsonb)
LANGUAGE sql AS $$
    SELECT expect_type(p_document -> p_section, '/' || p_section, 'object');
    SELECT refuse_document('/' || p_section, format('may have up to %s entries', p_max))
    FROM jsonb_object_keys(p_document -> p_section) HAVING count(*) > p_max;
    SELECT pointer_to('/' || p_section, key), value FROM jsonb_each(p_document -> p_section);
$$;

CREATE FUNCTION stat_rule_check(p_rule jsonb, p_pointer text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM expect_keys(p_rule, p_pointer,
                        '{min,max,max_change,increment_only,server_only,default,total}');
    PERFORM expect_stat_value(p_rule -> key, pointer_to(p_pointer, key))
    FROM unnest('{min,max,max_change,default}'::text[]) key;
    PERFORM expect_type(p_rule -> key, pointer_to(p_pointer, key), 'boolean')
    FROM unnest('{increment_only,server_only}'::text[]) key;
    PERFORM expect_choice(p_rule -> 'total', p_pointer || '/total', '{sum,max,min}');
    IF p_rule -> 'min' > p_rule -> 'max' THEN
        PERFORM refuse_document(p_pointer || '/min', 'is above the max');
    ELSIF p_rule -> 'default' < p_rule -> 'min' OR p_rule -> 'default' > p_rule -> 'max' THEN
        PERFORM refuse_document(p_pointer || '/default', 'is outside the min and max');
    ELSIF p_rule -> 'max_change' < '0' THEN
        PERFORM refuse_document(p_pointer || '/max_change', 'must not be negative');
    END IF;
END $$;

-- The `stat` and `scope` of a condition or a leaderboard.
CREATE FUNCTION stat_reference_check(p_document jsonb, p_object jsonb, p_pointer text) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_present(p_object, p_pointer, 'stat');
    SELECT expect_reference(p_object -> 'stat', p_pointer || '/stat');
    SELECT expect_reference(p_object -> 'scope', p_pointer || '/scope');
    SELECT refuse_document(p_pointer || '/stat', format(
        'names "%s", which is not in "stats", and the game is strict', name_of(p_object -> 'stat')))
    WHERE p_document -> 'strict' = 'true' AND p_document -> 'stats' -> name_of(p_object -> 'stat') IS NULL;
$$;

CREATE FUNCTION condition_check(p_document jsonb, p_condition jsonb, p_pointer text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM expect_keys(p_condition, p_pointer, CASE
        WHEN p_condition ? 'stat' THEN '{stat,scope,at_least,at_most}'
        WHEN p_condition ? 'journal' THEN '{journal,state,at_least}'
        WHEN p_condition ? 'achievement' THEN '{achievement}'
        ELSE '{stat,journal,achievement,scope,state,at_least,at_most}' END::text[]);
    IF p_condition ? 'achievement' THEN
        PERFORM expect_reference(p_condition -> 'achievement', p_pointer || '/achievement');
        PERFORM refuse_document(p_pointer || '/achievement',
                                format('names "%s", which is not in "achievements"', id))
        FROM name_of(p_condition -> 'achievement') id WHERE p_document -> 'achievements' -> id IS NULL;
    ELSIF p_condition ? 'journal' THEN
        PERFORM expect_reference(p_condition -> 'journal', p_pointer || '/journal');
        PERFORM expect_choice(p_condition -> 'state', p_pointer || '/state', '{new,seen}');
        PERFORM expect_present(p_condition, p_pointer, 'at_least');
        PERFORM expect_whole_number(p_condition -> 'at_least', p_pointer || '/at_least', 1, 1000000);
    ELSE
        PERFORM stat_reference_check(p_document, p_condition, p_pointer);
        PERFORM expect_stat_value(p_condition -> key, pointer_to(p_pointer, key))
        FROM unnest('{at_least,at_most}'::text[]) key;
        IF NOT p_condition ?| '{at_least,at_most}' THEN
            PERFORM refuse_document(p_pointer, 'needs "at_least" or "at_most"');
        ELSIF p_condition -> 'at_least' > p_condition -> 'at_most' THEN
            PERFORM refuse_document(p_pointer || '/at_least', 'is above at_most, so it can never hold');
        END IF;
    END IF;
END $$;

CREATE FUNCTION achievement_check(p_document jsonb, p_achievement jsonb, p_pointer text) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_keys(p_achievement, p_pointer, '{name,description,hidden,when}');
    SELECT expect_type(p_achievement -> key, pointer_to(p_pointer, key), type)
    FROM (VALUES ('name', 'string'), ('description', 'string'), ('hidden', 'boolean'),
                 ('when', 'array')) expected (key, type);
    SELECT refuse_document(p_pointer || '/when', 'must have 1 to 1000 conditions, or be left out')
    WHERE jsonb_array_length(p_achievement -> 'when') NOT BETWEEN 1 AND 1000;
    SELECT condition_check(p_document, condition, p_pointer || '/when/' || n - 1)
    FROM jsonb_array_elements(p_achievement -> 'when') WITH ORDINALITY c (condition, n);
$$;

-- Follows what each achievement requires, depth first, and refuses if that leads back to itself.
CREATE FUNCTION cycles_check(p_achievements jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_ids text[] := ARRAY(SELECT jsonb_object_keys(p_achievements));
    v_numbers jsonb := (SELECT jsonb_object_agg(id, n) FROM unnest(v_ids) WITH ORDINALITY a (id, n));
    v_next_condition integer[] := array_fill(0, ARRAY[cardinality(v_ids)]);
    v_path integer[];
    v_at integer;
    v_condition jsonb;
    v_required integer;
BEGIN
    FOR v_start IN 1 .. cardinality(v_ids) LOOP
        v_path := ARRAY[v_start];
        WHILE cardinality(v_path) > 0 LOOP
            v_at := v_path[cardinality(v_path)];
            v_condition := p_achievements -> v_ids[v_at] -> 'when' -> v_next_condition[v_at];
            v_required := (v_numbers -> name_of(v_condition -> 'achievement'))::integer;
            IF v_required = ANY (v_path) THEN
                PERFORM refuse_document(
                    pointer_to('/achievements', v_ids[v_at]) || '/when/' || v_next_condition[v_at],
                    'closes a cycle: ' || string_agg(v_ids[number], ' requires '))
                FROM unnest(v_path[array_position(v_path, v_required):] || v_required) number;
            END IF;
            v_next_condition[v_at] := v_next_condition[v_at] + 1;
            v_path := CASE WHEN v_condition IS NULL THEN trim_array(v_path, 1)
                           WHEN v_required IS NULL THEN v_path
                           ELSE v_path || v_required END;
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION leaderboard_check(p_document jsonb, p_board jsonb, p_pointer text) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_keys(p_board, p_pointer, '{name,stat,scope,order,reset}');
    SELECT expect_type(p_board -> 'name', p_pointer || '/name', 'string');
    SELECT stat_reference_check(p_document, p_board, p_pointer);
    SELECT expect_choice(p_board -> 'order', p_pointer || '/order', '{desc,asc}');
    SELECT expect_choice(p_board -> 'reset', p_pointer || '/reset', '{never,daily,weekly,monthly}');
$$;

-- A name in lower case, and each way to leave out one of its characters. Names that share one of
-- these differ by one typing mistake. Digits and short names often differ on purpose.
CREATE FUNCTION spellings(p_name text) RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$
    SELECT lower(p_name) UNION ALL
    SELECT overlay(lower(p_name) PLACING '' FROM place FOR 1) FROM generate_series(1, length(p_name)) place
    WHERE length(p_name) > 3 AND substr(p_name, place, 1) !~ '[0-9]'
$$;

-- A stat needs no definition, but a board or a condition on a misspelt one would wait for ever.
CREATE FUNCTION misspellings_check(p_document jsonb) RETURNS void
LANGUAGE sql AS $$
    WITH undefined AS (
        SELECT name, min(pointer) AS pointer FROM (
            SELECT board ->> 'stat', pointer_to('/leaderboards', id)
            FROM jsonb_each(p_document -> 'leaderboards') boards (id, board)
            UNION ALL
            SELECT condition ->> 'stat', pointer_to('/achievements', id) || '/when/' || n - 1
            FROM jsonb_each(p_document -> 'achievements') achievements (id, achievement),
                 jsonb_array_elements(achievement -> 'when') WITH ORDINALITY c (condition, n)
            UNION ALL
            SELECT jsonb_object_keys(p_document -> 'stats'), NULL) named (name, pointer)
        WHERE name IS NOT NULL GROUP BY name HAVING every(pointer IS NOT NULL))
    SELECT refuse_document(typo[1] || '/stat', format(
        'names "%s", which is not in "stats". Write "%s", or if it is another stat, add "%1$s": {} there', typo[2], meant))
    FROM (SELECT min(ARRAY[pointer, name]) FILTER (WHERE pointer IS NOT NULL) AS typo,
                 min(name) FILTER (WHERE pointer IS NULL) AS meant
          FROM (SELECT * FROM undefined UNION ALL
                SELECT jsonb_object_keys(p_document -> 'stats'), NULL WHERE EXISTS (SELECT FROM undefined)) names,
               spellings(name) spelling
          GROUP BY spelling) alike
    WHERE typo IS NOT NULL AND meant IS NOT NULL
$$;

CREATE FUNCTION document_check(p_document jsonb) RETURNS void
LANGUAGE sql AS $$
    SELECT expect_keys(p_document, '',
                       '{name,limits,history,settings,strict,stats,achievements,leaderboards,display_names}');
    SELECT expect_keys(p_document -> 'display_names', '/display_names', '{refuse,allow}');
    SELECT expect_type(value, '/display_names/' || key, 'array') FROM jsonb_each(p_document -> 'display_names');
    SELECT expect_type(word, '/display_names/' || key || '/' || n - 1, 'string')
    FROM jsonb_each(p_document -> 'display_names'), jsonb_array_elements(value) WITH ORDINALITY words (word, n);
    SELECT expect_type(p_document -> key, '/' || key, type)
    FROM (VALUES ('name', 'string'), ('settings', 'object'), ('strict', 'boolean')) expected (key, type);
    SELECT refuse_document('/settings', settings_fault(p_document -> 'settings'))
    WHERE settings_fault(p_document -> 'settings') IS NOT NULL;
    SELECT expect_keys(p_document -> section, '/' || section, array_agg(key))
    FROM game_numbers() GROUP BY section;
    SELECT expect_whole_number(p_document -> section -> key, format('/%s/%s', section, key),
                               lowest, highest)
    FROM game_numbers();

    SELECT stat_rule_check(definition, pointer) FROM section_entries(p_document, 'stats', 5000);
    SELECT achievement_check(p_document, definition, pointer)
    FROM section_entries(p_document, 'achievements', 5000);
    SELECT cycles_check(p_document -> 'achievements');
    SELECT leaderboard_check(p_document, definition, pointer)
    FROM section_entries(p_document, 'leaderboards', 1000);
    SELECT misspellings_check(p_document);
$$;
