-- Rate limits, shared by every server. A null bucket (rate limits are off) limits nothing.

-- Spends one of p_count attempts, which come back evenly over p_period. If the clock has been set
-- back, the count starts afresh, or it would stand until the clock had caught up.
CREATE FUNCTION throttle_take(p_bucket text, p_count integer, p_period interval, p_what text)
RETURNS void
LANGUAGE plpgsql STRICT AS $$
DECLARE
    v_wait_seconds integer;
BEGIN
    INSERT INTO throttles AS t VALUES (p_bucket, now() + p_period / p_count)
    ON CONFLICT (bucket) DO UPDATE
    SET full_at = greatest(CASE WHEN t.used_at <= clock_timestamp() THEN t.full_at END, now())
                  + p_period / p_count,
        used_at = now()
    RETURNING ceil(extract(epoch FROM full_at - now() - p_period)) INTO v_wait_seconds;
    IF v_wait_seconds > 0 THEN
        PERFORM refuse('rate_limited',
                       format('Too many %s. Try again in %s seconds.', p_what, v_wait_seconds),
                       json_build_object('retry_after', v_wait_seconds));
    END IF;
END $$;

CREATE FUNCTION throttle_sign_up(p_game games, p_address text) RETURNS void
LANGUAGE sql AS $$
    SELECT throttle_take('sign-up ' || p_game.id || ' ' || p_address,
                         p_game.limits_signups_per_hour, '1 hour', 'new players from this address')
$$;

-- A guess at a secret is paid for before it is checked, and forgiven if it was right, so that
-- parallel guesses can't outrun the limit. Each bucket belongs to whoever is guessing, never to the
-- account alone: a stranger can use up only their own allowance.
CREATE FUNCTION guess_take(p_bucket text, p_count integer) RETURNS void
LANGUAGE sql AS $$ SELECT throttle_take(p_bucket, p_count, '15 minutes', 'failed attempts') $$;

CREATE FUNCTION guess_forgive(p_bucket text, p_count integer) RETURNS void
LANGUAGE sql AS $$
    UPDATE throttles SET full_at = full_at - interval '15 minutes' / p_count WHERE bucket = p_bucket
$$;

-- What a guess by one of an account's own devices spends. They also share a bucket, since a device
-- can pair any number of others.
CREATE FUNCTION device_buckets(p_player uuid, p_session uuid) RETURNS TABLE (bucket text, allowance integer)
LANGUAGE sql STABLE AS $$ VALUES ('device ' || p_session, 10), ('devices ' || p_player, 30) $$;

-- What a guess at an account's password or recovery code spends. One of the account's own devices
-- has buckets apart, which even a stranger at the same address can't empty.
CREATE FUNCTION account_buckets(p_game text, p_username_key text, p_address text, p_key_hash bytea)
RETURNS TABLE (bucket text, allowance integer)
LANGUAGE sql STABLE AS $$
    WITH own AS (
        SELECT s.player_id, s.id FROM sessions s JOIN players p ON p.id = s.player_id
        WHERE s.key_hash = p_key_hash AND s.game = p_game AND NOT s.revoked
          AND p.username_key = p_username_key)
    SELECT b.* FROM own, device_buckets(player_id, id) b WHERE p_address IS NOT NULL
    UNION ALL
    SELECT * FROM (VALUES ('address ' || p_address, 100),
                          ('account ' || p_address || ' ' || md5(p_game || '/' || p_username_key), 10)) b
    WHERE NOT EXISTS (SELECT FROM own)
$$;
