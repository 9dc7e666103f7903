-- Signing in with Steam or OpenID Connect.

CREATE TABLE providers (
    game text COLLATE "C" NOT NULL REFERENCES games ON DELETE CASCADE,
    name text COLLATE "C" NOT NULL,
    revision bigint NOT NULL, -- random, and new at each change, which makes servers forget its keys
    is_removed boolean NOT NULL, -- it stays, to remember who issued its identities
    settings jsonb NOT NULL, -- all that an operator may read back
    secret text, -- Steam's publisher key. It is sent to Steam, so it can't be hashed
    PRIMARY KEY (game, name)
);

-- A player's account with a provider.
CREATE TABLE identities (
    game text COLLATE "C" NOT NULL,
    provider text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL, -- the provider's id for the player
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    linked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (game, provider, subject) INCLUDE (player_id) -- a friends board looks up hundreds
);
CREATE UNIQUE INDEX ON identities (player_id, provider);
CREATE INDEX ON identities (game, subject, provider);

-- Spares each sign-in a look at the identities.
ALTER TABLE players ADD has_identity boolean NOT NULL DEFAULT false;
