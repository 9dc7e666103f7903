-- Replies and refusals.
--
-- Any function may refuse(). The one that the handler called catches SQLSTATE SS000, which undoes
-- all that the request did, and returns the problem as a value: nothing reaches PostgreSQL's log.

-- p_more is a JSON object of further members for the problem.
CREATE FUNCTION refuse(p_code text, p_detail text, p_more json DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_problem text := '{"code":"' || p_code || '","detail":' || to_json(p_detail) || '}';
BEGIN
    RAISE SQLSTATE 'SS000' USING MESSAGE = coalesce(json_join(v_problem, p_more::text), v_problem);
END $$;

CREATE FUNCTION refused(p_problem text) RETURNS reply
LANGUAGE sql IMMUTABLE AS $$ SELECT ROW(p_problem, NULL, NULL, NULL)::reply $$;

CREATE FUNCTION answer(p_status integer, p_body text DEFAULT NULL, p_tag text DEFAULT NULL)
RETURNS reply
LANGUAGE sql IMMUTABLE AS $$ SELECT ROW(NULL, p_status, p_body, p_tag)::reply $$;

-- The members of two non-empty JSON objects, as one. Unlike jsonb's ||, it changes no number.
CREATE FUNCTION json_join(p_first text, p_second text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT left(p_first, -1) || ',' || right(p_second, -1) $$;

-- A text as JSON: a string, or null.
CREATE FUNCTION json_text(p_text text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT coalesce(to_json(p_text)::text, 'null') $$;

-- One page of a list, from its items' JSON.
CREATE FUNCTION page_json(p_name text, p_items text[], p_next_cursor text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"' || p_name || '":[' || coalesce(array_to_string(p_items, ','), '')
        || '],"next_cursor":' || json_text(p_next_cursor) || '}'
$$;

-- A cursor is the last item's key in hex, so that it needs no escaping in a URL.
CREATE FUNCTION cursor_after(p_key text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT encode(convert_to(p_key, 'UTF8'), 'hex') $$;

-- A page from up to p_limit + 1 items and their keys: the extra one shows that there is more.
CREATE FUNCTION page_of(p_name text, p_items text[], p_keys text[], p_limit integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN page_json(p_name, p_items[:p_limit],
                     CASE WHEN cardinality(p_keys) > p_limit THEN cursor_after(p_keys[p_limit]) END);
END $$;

-- The server's connections are in UTC.
CREATE FUNCTION rfc3339(p_time timestamptz) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT to_char(p_time, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') $$;

CREATE FUNCTION server_ready() RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    -- A connection otherwise learns of this only at its next write.
    IF current_setting('transaction_read_only')::boolean THEN
        RAISE read_only_sql_transaction USING MESSAGE = 'the database is read-only';
    END IF;
    RETURN answer(200, '{"status":"ok"}');
END $$;
