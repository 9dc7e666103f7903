-- Idempotency keys. A write calls keyed_begin() before it changes anything, and returns keyed_end().
-- Both do nothing for a null key.

CREATE FUNCTION key_parts(p_key text) RETURNS TABLE (is_stream boolean, name text, serial bigint)
LANGUAGE sql IMMUTABLE AS $$
    SELECT is_stream, CASE WHEN is_stream THEN left(p_key, -length(tail) - 1) ELSE p_key END,
           CASE WHEN is_stream THEN tail::bigint END
    FROM (SELECT tail, tail <> p_key AND octet_length(tail) BETWEEN 1 AND 18 AND ltrim(tail, '0123456789') = ''
          FROM (SELECT split_part(p_key, '/', -1) OFFSET 0) split (tail) OFFSET 0) judged (tail, is_stream)
$$;

-- A key's parts, and what is stored for it or for its stream. It is used if a write with it, or with
-- a later key of its stream, was applied.
CREATE FUNCTION key_lookup(p_owner uuid, p_key text)
RETURNS TABLE (is_stream boolean, name text, serial bigint, is_used boolean, last_serial bigint,
               fingerprint bytea, status integer, body text, rev text)
LANGUAGE sql STABLE AS $$
    SELECT k.*, seen.fingerprint IS NOT NULL AND (NOT k.is_stream OR seen.serial >= k.serial), seen.*
    FROM key_parts(p_key) k LEFT JOIN LATERAL (
        SELECT serial, fingerprint, status, body, rev FROM idempotency_keys
        WHERE owner_id = p_owner AND is_stream = k.is_stream AND name = k.name OFFSET 0) seen ON true
$$;

CREATE FUNCTION fingerprint_of(p_request text) RETURNS bytea
LANGUAGE sql STABLE AS $$ SELECT sha256(convert_to(p_request, 'UTF8')) $$;

-- Finds out whether the write has been applied before. p_request is the decoded request, in any form
-- that two equal requests share.
CREATE FUNCTION keyed_begin(p_me caller, p_key text, p_request text) RETURNS keyed_write
LANGUAGE plpgsql AS $$
DECLARE
    v_key record;
    v_fingerprint bytea;
BEGIN
    IF p_key IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT * INTO v_key FROM key_lookup(p_me.owner_id, p_key);
    v_fingerprint := fingerprint_of(p_request);
    IF NOT v_key.is_used THEN
        NULL;
    ELSIF v_key.serial < v_key.last_serial THEN
        PERFORM refuse('stale_key', format('The Idempotency-Key''s stream has reached %s, so this '
            'request is from its past and was not applied again.', v_key.last_serial));
    ELSIF v_key.fingerprint <> v_fingerprint THEN
        PERFORM refuse('key_reused', 'This Idempotency-Key came with a different request before. '
            'Use a new key for each write.');
    ELSIF v_key.status IS NULL THEN
        PERFORM refuse('stale_key', 'This write succeeded, and was not applied again. Its long reply '
            'is no longer kept: read the slot instead.');
    END IF;
    RETURN ROW(p_me.owner_id, v_key.is_stream, v_key.name, v_key.serial, v_key.last_serial IS NULL, v_fingerprint,
               v_key.is_used, CASE WHEN v_key.is_used THEN answer(v_key.status, v_key.body, v_key.rev) END)::keyed_write;
END $$;

-- Whether a write with this key is a repeat, which then stores nothing.
CREATE FUNCTION key_find(p_credential credential, p_key text, OUT problem text, OUT is_used boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v_owner uuid;
BEGIN
    v_owner := (authenticate(p_credential)).owner_id;
    PERFORM lock_vault(v_owner); -- the first attempt may be about to commit
    is_used := (SELECT k.is_used FROM key_lookup(v_owner, p_key) k);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

CREATE FUNCTION is_long_reply(p_body text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT octet_length(p_body) > 32768 $$;

-- A short request can have a reply that lists thousands of files, so an owner keeps only 16 long ones.
CREATE FUNCTION long_replies_make_room(p_owner uuid) RETURNS void
LANGUAGE sql AS $$
    UPDATE idempotency_keys SET status = NULL, body = NULL
    WHERE owner_id = p_owner AND ctid = ANY (ARRAY(
        SELECT ctid FROM idempotency_keys WHERE owner_id = p_owner AND is_long_reply(body)
        ORDER BY used_at DESC OFFSET 15))
$$;

-- Streams expire only here, before a new one starts: the 100 latest never do.
CREATE FUNCTION streams_make_room(p_owner uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM idempotency_keys
    WHERE owner_id = p_owner AND is_stream AND used_at < now() - interval '30 days'
      AND name = ANY (ARRAY(SELECT name FROM idempotency_keys WHERE owner_id = p_owner AND is_stream
                            ORDER BY used_at DESC OFFSET 99));
END $$;

-- Keeps each write's reply for repeats. A write with no key is null.
CREATE FUNCTION keys_store(p_writes keyed_write[], p_replies reply[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM CASE WHEN is_long_reply(body) THEN long_replies_make_room(owner_id) END,
            CASE WHEN is_stream AND is_new THEN streams_make_room(owner_id) END
    FROM unnest(p_writes, p_replies) WHERE name IS NOT NULL;
    IF FOUND THEN
        INSERT INTO idempotency_keys
        SELECT owner_id, is_stream, name, serial, now(), CASE WHEN NOT is_stream THEN now() + interval '30 days' END,
               fingerprint, status, body, tag
        FROM unnest(p_writes, p_replies) WHERE name IS NOT NULL
        ON CONFLICT (owner_id, is_stream, name) DO UPDATE
        SET serial = excluded.serial, used_at = now(), fingerprint = excluded.fingerprint,
            status = excluded.status, body = excluded.body, rev = excluded.rev;
    END IF;
END $$;

-- Keeps the reply for repeats, and returns it.
CREATE FUNCTION keyed_end(p_write keyed_write, p_reply reply) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    IF p_write.name IS NOT NULL THEN
        PERFORM keys_store(ARRAY[p_write], ARRAY[p_reply]);
    END IF;
    RETURN p_reply;
END $$;
