-- A game's sign-in providers. The server has checked the settings' shape.

-- The settings, with the defaults for their kind. `issuers` are what an ID token may name.
CREATE FUNCTION provider_settings(p_given jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE p_given ->> 'kind'
        WHEN 'google' THEN '{"issuers": ["https://accounts.google.com", "accounts.google.com"],
                             "keys_url": "https://www.googleapis.com/oauth2/v3/certs"}'
        WHEN 'apple' THEN '{"issuers": ["https://appleid.apple.com"],
                            "keys_url": "https://appleid.apple.com/auth/keys"}'
        WHEN 'epic' THEN '{"issuers": ["https://api.epicgames.dev/epic/oauth/v2",
                                       "https://api.epicgames.dev/epic/oauth/v1"],
                           "keys_url": "https://api.epicgames.dev/epic/oauth/v2/.well-known/jwks.json"}'
        WHEN 'epic_connect' THEN '{"issuers": ["https://api.epicgames.dev/auth/v1/oauth"],
                                   "keys_url": "https://api.epicgames.dev/auth/v1/oauth/jwks"}'
        WHEN 'steam' THEN '{"identity": "saveslot",
            "url": "https://partner.steam-api.com/ISteamUserAuth/AuthenticateUserTicket/v1/"}'
        ELSE '{}'::jsonb END || p_given
$$;

-- Who issued the ids in a provider's identities. Two issuers may give one id to two people.
CREATE FUNCTION provider_issuer(p_given jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(p_given ->> 'issuer', provider_settings(p_given) #>> '{issuers,0}', 'Steam')
$$;

CREATE FUNCTION provider_json(p_provider providers) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT (p_provider.settings || jsonb_build_object('name', p_provider.name,
                                                      'has_secret', p_provider.secret IS NOT NULL))::text
$$;

CREATE FUNCTION refuse_provider(p_name text) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('provider_not_found', format('The game has no sign-in provider named "%s".', p_name))
$$;

CREATE FUNCTION provider_list(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM operator_game(p_credential);
    RETURN answer(200, page_json('providers', ARRAY(
        SELECT provider_json(p) FROM providers p WHERE game = p_credential.game AND NOT is_removed
        ORDER BY name), NULL));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Only an admin token may choose an address that the server will call. A secret that is left out
-- stays, unless it would then be sent somewhere else.
CREATE FUNCTION provider_put(p_credential credential, p_name text, p_settings text, p_secret text,
                             p_keeps_identities boolean) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_old providers;
    v_new providers := ROW(p_credential.game, p_name, random_tag(), false, p_settings::jsonb, p_secret);
BEGIN
    PERFORM authenticate_admin(p_credential);
    PERFORM pg_advisory_xact_lock(hashtextextended('providers of ' || v_new.game, 0));
    SELECT * INTO v_old FROM providers WHERE game = v_new.game AND name = p_name;
    IF provider_settings(v_old.settings) -> 'url' = provider_settings(v_new.settings) -> 'url' THEN
        v_new.secret := coalesce(p_secret, v_old.secret);
    END IF;

    IF v_new.settings ->> 'kind' = 'steam' AND v_new.secret IS NULL THEN
        PERFORM refuse('invalid_field', '"secret" is required: it is the publisher''s Web API key.');
    ELSIF (SELECT count(*) FROM providers WHERE game = v_new.game AND name <> p_name AND NOT is_removed) >= 32 THEN
        PERFORM refuse('too_large', 'A game may have up to 32 providers.');
    ELSIF provider_issuer(v_old.settings) <> provider_issuer(v_new.settings) AND NOT p_keeps_identities
          AND EXISTS (SELECT FROM identities WHERE game = v_new.game AND provider = p_name) THEN
        PERFORM refuse('provider_in_use', format('Players have signed in to "%s" with ids from %s, and '
            'another issuer could give those ids to other people. Use a new name; or, if the ids are the '
            'same, repeat with "keep_identities": true.', p_name, provider_issuer(v_old.settings)));
    END IF;

    INSERT INTO providers SELECT v_new.* ON CONFLICT (game, name) DO UPDATE
    SET (revision, is_removed, settings, secret) = (v_new.revision, false, v_new.settings, v_new.secret);
    PERFORM audit(p_credential, v_new.game, NULL,
                  (v_new.settings || jsonb_build_object('sets_secret', p_secret IS NOT NULL))::json);
    RETURN answer(CASE WHEN v_old.is_removed IS FALSE THEN 200 ELSE 201 END, provider_json(v_new));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Players keep their identities, in case it returns.
CREATE FUNCTION provider_delete(p_credential credential, p_name text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_admin(p_credential);
    UPDATE providers SET is_removed = true, secret = NULL, revision = random_tag()
    WHERE game = p_credential.game AND name = p_name AND NOT is_removed;
    IF NOT FOUND THEN
        PERFORM refuse_provider(p_name);
    END IF;
    PERFORM audit(p_credential, p_credential.game, NULL);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
