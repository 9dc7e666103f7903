-- Progress that a device can send twice. Times in ms count from 1970, on the server's clock.

-- How far each series of updates has been applied. The id is random, and no two players have a row
-- for the same one, so an update counts once whichever player it is sent for.
CREATE TABLE progress_series (
    id uuid PRIMARY KEY,
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    mark bigint NOT NULL, -- the number of its last update that was applied
    used_ms bigint NOT NULL,
    -- The request that ended at the mark. If an offer moved the mark, it may be unknown.
    first bigint,
    made_ms bigint NOT NULL,
    stat_times integer[],
    stat_operands text[],
    outcome text NOT NULL, -- its reply's "unlocked" and "refused"
    -- The updates up to offered_mark were not applied one by one, but as part of this player's offer.
    offer_of text,
    offered_mark bigint NOT NULL
) WITH (fillfactor = 80);
CREATE INDEX ON progress_series (player_id);

-- A series' updates to what the game document doesn't define yet. `operation` may be unlock.
CREATE TABLE waiting_updates (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    name text COLLATE "C" NOT NULL,
    scope text COLLATE "C" NOT NULL,
    operation text COLLATE "C" NOT NULL,
    operand numeric NOT NULL,
    times integer NOT NULL,
    made_ms bigint NOT NULL,
    offer_of text COLLATE "C" NOT NULL, -- empty but for an offer
    offer jsonb, -- as in stat_item
    PRIMARY KEY (player_id, name, scope, operation, offer_of)
);

ALTER TABLE stats
    ADD operation text, -- the only one that has changed it, or add after several; null if unknown
    ADD set_ms bigint, -- when its latest `set` was made
    ADD offered jsonb; -- what it took from each player whom the server lost: see offers.sql

-- When each top-level setting was chosen, in ms.
ALTER TABLE settings ADD set_ms jsonb NOT NULL DEFAULT '{}';

ALTER TABLE stat_rules ADD has_total boolean NOT NULL DEFAULT false; -- the document gives `total`
UPDATE stat_rules r SET has_total = true
FROM game_documents d, json_each(d.document -> 'stats') defined
WHERE r.game = d.game AND r.name = defined.key AND defined.value -> 'total' IS NOT NULL;

-- What operators' corrections took from a period of a board that resets. `parts` has, for each
-- scope, what it had earned and what it was left with.
CREATE TABLE corrected_scores (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    board integer NOT NULL,
    period date NOT NULL,
    reached_at timestamptz NOT NULL,
    parts jsonb NOT NULL,
    PRIMARY KEY (player_id, board, period)
);
