-- Idempotency keys. A write calls keyed_begin() before it changes anything, and returns keyed_end().
-- Both do nothing for a null key.

CREATE FUNCTION key_parts(p_key text, OUT is_stream boolean, OUT name text, OUT serial bigint)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_tail text := split_part(p_key, '/', -1);
BEGIN
    is_stream := v_tail <> p_key AND v_tail ~ '^[0-9]{1,18}$';
    name := CASE WHEN is_stream THEN left(p_key, -length(v_tail) - 1) ELSE p_key END;
    serial := CASE WHEN is_stream THEN v_tail::bigint END;
END $$;

-- Finds out whether the write has been applied before. p_request is the decoded request, in any form
-- that two equal requests share.
CREATE FUNCTION keyed_begin(p_me caller, p_key text, p_request text) RETURNS keyed_write
LANGUAGE plpgsql AS $$
DECLARE
    v_key record;
    v_seen idempotency_keys;
    v_fingerprint bytea;
BEGIN
    IF p_key IS NULL THEN
        RETURN NULL;
    END IF;
    v_key := key_parts(p_key);
    v_fingerprint := sha256(convert_to(p_request, 'UTF8'));
    SELECT * INTO v_seen FROM idempotency_keys
    WHERE owner_id = p_me.owner_id AND is_stream = v_key.is_stream AND name = v_key.name;
    IF NOT FOUND OR v_key.serial > v_seen.serial THEN
        RETURN ROW(p_me.owner_id, p_key, v_fingerprint, false, NULL)::keyed_write;
    ELSIF v_key.serial < v_seen.serial THEN
        PERFORM refuse('stale_key', format('The Idempotency-Key''s stream has reached %s, so this '
            'request is from its past and was not applied again.', v_seen.serial));
    ELSIF v_seen.fingerprint <> v_fingerprint THEN
        PERFORM refuse('key_reused', 'This Idempotency-Key came with a different request before. '
            'Use a new key for each write.');
    ELSIF v_seen.status IS NULL THEN
        PERFORM refuse('stale_key', 'This write succeeded, and was not applied again. Its long reply '
            'is no longer kept: read the slot instead.');
    END IF;
    RETURN ROW(p_me.owner_id, p_key, v_fingerprint, true,
               answer(v_seen.status, v_seen.body, v_seen.rev))::keyed_write;
END $$;

-- Whether a write with this key is a repeat, which then stores nothing.
CREATE FUNCTION key_find(p_credential credential, p_key text, OUT problem text, OUT is_used boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v_key record := key_parts(p_key);
    v_owner uuid;
BEGIN
    v_owner := (authenticate(p_credential)).owner_id;
    PERFORM lock_vault(v_owner); -- the first attempt may be about to commit
    is_used := EXISTS (SELECT FROM idempotency_keys
                       WHERE owner_id = v_owner AND is_stream = v_key.is_stream AND name = v_key.name
                         AND (NOT is_stream OR serial >= v_key.serial));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- Keeps the reply for repeats, and returns it.
CREATE FUNCTION keyed_end(p_write keyed_write, p_reply reply) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_key record;
BEGIN
    IF p_write.key IS NULL THEN
        RETURN p_reply;
    END IF;
    v_key := key_parts(p_write.key);
    -- A short request can have a reply that lists thousands of files, so only 16 long ones are kept.
    IF octet_length(p_reply.body) > 32768 THEN
        UPDATE idempotency_keys SET status = NULL, body = NULL
        WHERE owner_id = p_write.owner_id AND ctid = ANY (ARRAY(
            SELECT ctid FROM idempotency_keys WHERE owner_id = p_write.owner_id AND octet_length(body) > 32768
            ORDER BY used_at DESC OFFSET 15));
    END IF;
    IF v_key.is_stream THEN
        UPDATE idempotency_keys
        SET serial = v_key.serial, used_at = now(), fingerprint = p_write.fingerprint,
            status = p_reply.status, body = p_reply.body, rev = p_reply.tag
        WHERE owner_id = p_write.owner_id AND is_stream AND name = v_key.name;
        IF FOUND THEN
            RETURN p_reply;
        END IF;
        -- Streams expire only here: the 100 latest never do.
        DELETE FROM idempotency_keys
        WHERE owner_id = p_write.owner_id AND is_stream AND used_at < now() - interval '30 days'
          AND name = ANY (ARRAY(SELECT name FROM idempotency_keys WHERE owner_id = p_write.owner_id AND is_stream
                                ORDER BY used_at DESC OFFSET 99));
    END IF;
    INSERT INTO idempotency_keys
    VALUES (p_write.owner_id, v_key.is_stream, v_key.name, v_key.serial, now(),
            CASE WHEN NOT v_key.is_stream THEN now() + interval '30 days' END,
            p_write.fingerprint, p_reply.status, p_reply.body, p_reply.tag);
    RETURN p_reply;
END $$;
