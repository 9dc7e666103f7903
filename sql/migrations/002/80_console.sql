-- Searching for players, each day's saves, and more exact audit entries.

-- Each of a player's names, from each of its words to its end. See search_phrases_of().
CREATE TABLE search_phrases (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    phrase text COLLATE "C" NOT NULL,
    game text COLLATE "C" NOT NULL,
    PRIMARY KEY (player_id, phrase)
);
CREATE INDEX ON search_phrases (game, phrase, player_id);

-- The games whose earlier players a job is still adding to search_phrases, and the last player done.
CREATE TABLE search_backlog (
    game text COLLATE "C" PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    last_at timestamptz,
    last_id uuid
);
INSERT INTO search_backlog SELECT id FROM games;

-- The saves of one day that daily_saves doesn't have yet.
ALTER TABLE vaults
    ADD uncounted_day date NOT NULL DEFAULT now()::date,
    ADD uncounted_saves integer NOT NULL DEFAULT 0;

-- A day's count is the sum of its shards, as in tallies.
CREATE TABLE daily_saves (
    game text COLLATE "C" NOT NULL REFERENCES games ON DELETE CASCADE,
    day date NOT NULL,
    shard integer NOT NULL,
    count bigint NOT NULL,
    PRIMARY KEY (game, day, shard)
);
INSERT INTO daily_saves
SELECT game, day, 0, greatest(saves - lag(saves) OVER (PARTITION BY game ORDER BY day), 0)
FROM surveys WHERE day < 'infinity';

-- Both outlast an erasure.
ALTER TABLE audit_entries
    ADD key_id uuid,
    ADD summary text; -- where the route's own words say too little
