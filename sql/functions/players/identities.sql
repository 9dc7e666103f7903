-- Signing in with a provider's ticket, and the identities that this gives a player.
--
-- A function that takes a `ticket` answers with a null status if the provider's settings have
-- changed since the ticket was checked. The server then checks it again.

-- What the server needs to check a ticket, for a sign-in to p_game or else for the caller's game.
CREATE FUNCTION provider_find(p_credential credential, p_game text, p_name text, p_address text,
                              OUT problem text, OUT id text, OUT revision bigint, OUT settings text,
                              OUT secret text)
LANGUAGE plpgsql AS $$
DECLARE
    v_game text;
BEGIN
    v_game := CASE WHEN p_game IS NULL THEN (authenticate(p_credential)).game ELSE (game_find(p_game)).id END;
    -- Only a refusal is paid for, so that players who try during an outage lock nobody out.
    PERFORM guess_take('ticket ' || p_address, 100);
    PERFORM guess_forgive('ticket ' || p_address, 100);
    SELECT p.game || '/' || p.name, p.revision, provider_settings(p.settings), p.secret
    INTO id, revision, settings, secret
    FROM providers p WHERE p.game = v_game AND p.name = p_name AND NOT p.is_removed;
    IF NOT FOUND THEN
        PERFORM refuse_provider(p_name);
    END IF;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

CREATE FUNCTION refuse_ticket(p_cause text) RETURNS void
LANGUAGE sql AS $$ SELECT refuse('invalid_ticket', format('The ticket was refused: %s.', p_cause)) $$;

-- For a ticket that its provider did not vouch for.
CREATE FUNCTION ticket_refuse(p_address text, p_cause text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM guess_take('ticket ' || p_address, 100);
    -- This block's refusal leaves the guess paid for.
    BEGIN
        PERFORM refuse_ticket(p_cause);
    EXCEPTION WHEN SQLSTATE 'SS000' THEN
        RETURN refused(SQLERRM);
    END;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Why a signed ID token's claims won't do (OpenID Connect Core, 3.1.3.7), or null. Clocks may differ
-- by a minute. With one audience, `azp` may name another client, as Google's does on Android.
CREATE FUNCTION id_token_fault(p_settings jsonb, p_claims jsonb, p_now numeric) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN (jsonb_typeof(p_claims -> 'iss') = 'string'
              AND coalesce(p_settings -> 'issuers', p_settings -> 'issuer') ? (p_claims ->> 'iss')) IS NOT TRUE
        THEN 'it is from another issuer'
        WHEN (CASE WHEN jsonb_typeof(p_claims -> 'aud') <> 'array' THEN p_settings -> 'audiences' @> (p_claims -> 'aud')
                   WHEN jsonb_array_length(p_claims -> 'aud') = 1 THEN p_settings -> 'audiences' @> (p_claims -> 'aud')
                   ELSE p_settings -> 'audiences' ? (p_claims ->> 'azp') AND p_claims -> 'aud' ? (p_claims ->> 'azp')
              END) IS NOT TRUE
        THEN 'it is for a client that is not among the provider''s audiences'
        WHEN p_settings ? 'deployments' AND (p_settings -> 'deployments' ? (p_claims ->> 'pfdid')) IS NOT TRUE
        THEN 'it is for a deployment that is not among the provider''s'
        WHEN jsonb_typeof(p_claims -> 'exp') IS DISTINCT FROM 'number' OR jsonb_typeof(p_claims -> 'nbf') <> 'number'
        THEN 'it does not say when it is valid'
        WHEN (p_claims -> 'exp')::numeric < p_now - 60 THEN 'it has expired'
        WHEN (p_claims -> 'nbf')::numeric > p_now + 60 THEN 'it is not valid yet'
        WHEN (jsonb_typeof(p_claims -> 'sub') = 'string' AND length(p_claims ->> 'sub') BETWEEN 1 AND 255) IS NOT TRUE
        THEN 'it names no player'
    END
$$;

-- The provider's id for the ticket's player. Null if the settings have changed.
CREATE FUNCTION ticket_subject(p_game text, p_ticket ticket) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_claims jsonb := p_ticket.claims;
    v_settings jsonb;
    v_fault text;
BEGIN
    SELECT settings INTO v_settings FROM providers
    WHERE game = p_game AND name = p_ticket.provider AND revision = p_ticket.revision;
    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF v_settings ->> 'kind' <> 'steam' THEN
        v_settings := provider_settings(v_settings);
        v_fault := id_token_fault(v_settings, v_claims, extract(epoch FROM now()));
    END IF;
    IF v_fault IS NOT NULL THEN
        PERFORM refuse_ticket(v_fault);
    END IF;
    RETURN v_claims ->> 'sub';
END $$;

-- Orders whatever gives an identity its first player. It comes before any other lock.
CREATE FUNCTION lock_identity(p_game text, p_provider text, p_subject text) RETURNS boolean
LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(p_game || ' ' || p_provider || ' ' || p_subject, 0)) IS NULL
$$;

CREATE FUNCTION identity_owner(p_game text, p_provider text, p_subject text) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
    v_player uuid;
BEGIN
    SELECT player_id INTO v_player FROM identities
    WHERE game = p_game AND provider = p_provider AND subject = p_subject;
    RETURN v_player;
END $$;

CREATE FUNCTION identity_add(p_game text, p_provider text, p_subject text, p_player uuid) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO identities VALUES (p_game, p_provider, p_subject, p_player);
    UPDATE players SET has_identity = true WHERE id = p_player AND NOT has_identity;
    SELECT search_update(p_player);
$$;

CREATE FUNCTION sign_in_ticket(p_game text, p_device device, p_address text, p_create boolean,
                               p_ticket ticket) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_game games;
    v_subject text;
    v_player uuid;
    v_former sessions;
BEGIN
    v_game := game_find(p_game);
    v_subject := ticket_subject(p_game, p_ticket);
    IF v_subject IS NULL THEN
        RETURN answer(NULL);
    END IF;
    v_player := identity_owner(p_game, p_ticket.provider, v_subject);
    IF v_player IS NULL THEN
        PERFORM lock_identity(p_game, p_ticket.provider, v_subject);
        v_player := identity_owner(p_game, p_ticket.provider, v_subject);
    END IF;
    v_former := device_claim(p_game, p_device.key_hash, v_player);

    IF v_former.player_id = v_player AND NOT v_former.revoked THEN
        RETURN session_admit(v_game, v_former, p_device, false);
    ELSIF v_player IS DISTINCT FROM identity_owner(p_game, p_ticket.provider, v_subject) THEN
        PERFORM refuse('busy', 'This identity was unlinked or erased just now. Try again.');
    ELSIF v_player IS NOT NULL THEN
        RETURN device_join(v_game, v_player, v_former, p_device, false);
    ELSIF NOT p_create THEN
        PERFORM refuse('unknown_identity', 'No player has this identity. Leave out "create": false to '
            'start a new player.');
    ELSIF p_device.merge AND NOT v_former.revoked
          AND (SELECT is_guest(p) FROM players p WHERE id = v_former.player_id) THEN
        -- There is nobody to merge with, so the guest keeps their id and their other devices.
        PERFORM identity_add(p_game, p_ticket.provider, v_subject, v_former.player_id);
        RETURN session_admit(v_game, v_former, p_device, false);
    END IF;
    PERFORM throttle_sign_up(v_game, p_address);
    v_player := player_create(p_game);
    PERFORM identity_add(p_game, p_ticket.provider, v_subject, v_player);
    RETURN device_join(v_game, v_player, v_former, p_device, true);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION identities_json(p_player uuid) RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT coalesce(json_agg(shown ORDER BY provider), '[]')
    FROM (SELECT provider, subject, rfc3339(linked_at) AS linked_at FROM identities
          WHERE player_id = p_player) shown
$$;

CREATE FUNCTION identities_reply(p_status integer, p_player uuid) RETURNS reply
LANGUAGE sql STABLE AS $$
    SELECT answer(p_status, '{"identities":' || identities_json(p_player) || ',"next_cursor":null}')
$$;

CREATE FUNCTION identity_list(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    RETURN identities_reply(200, (authenticate(p_credential)).owner_id);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION identity_link(p_credential credential, p_ticket ticket) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_game text := (SELECT game FROM players WHERE id = p_credential.player_id);
    v_me caller;
    v_subject text;
    v_owner uuid;
BEGIN
    v_subject := ticket_subject(v_game, p_ticket);
    IF v_subject IS NULL THEN
        RETURN answer(NULL);
    END IF;
    PERFORM lock_identity(v_game, p_ticket.provider, v_subject);
    v_me := authenticate_writer(p_credential);
    v_owner := identity_owner(v_game, p_ticket.provider, v_subject);
    IF v_owner = v_me.owner_id THEN
        RETURN identities_reply(200, v_owner);
    ELSIF v_owner IS NOT NULL THEN
        PERFORM refuse('identity_taken', 'Another player has this identity. Sign in with the ticket to '
            'become that player; with "merge": true, a guest brings their data along.');
    ELSIF EXISTS (SELECT FROM identities WHERE player_id = v_me.owner_id AND provider = p_ticket.provider) THEN
        PERFORM refuse('already_linked', 'This player has another identity with this provider. Unlink that first.');
    END IF;
    PERFORM identity_add(v_game, p_ticket.provider, v_subject, v_me.owner_id);
    RETURN identities_reply(201, v_me.owner_id);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- An operator may remove the last way in, to undo a wrong link, and can issue a pairing code.
CREATE FUNCTION identity_unlink(p_credential credential, p_provider text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_player players;
BEGIN
    v_me := authenticate_writer(p_credential);
    DELETE FROM identities WHERE player_id = v_me.owner_id AND provider = p_provider;
    IF NOT FOUND THEN
        PERFORM refuse('identity_not_found', 'This player has no identity with this provider.');
    END IF;
    PERFORM search_update(v_me.owner_id);
    UPDATE players SET has_identity = EXISTS (SELECT FROM identities WHERE player_id = v_me.owner_id)
    WHERE id = v_me.owner_id RETURNING * INTO v_player;
    IF NOT v_me.is_operator AND v_player.username IS NULL AND v_player.external_id IS NULL AND NOT EXISTS (
        SELECT FROM identities i JOIN providers p ON (p.game, p.name) = (i.game, i.provider)
        WHERE i.player_id = v_me.owner_id AND NOT p.is_removed) THEN
        PERFORM refuse('last_way_in', 'This identity is the only way to reach this player from a new '
            'device. Link another, or set a username and password, first.');
    END IF;
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
