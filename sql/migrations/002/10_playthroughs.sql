-- A playthrough is a line of saves from one "new game". Rows of schema 1 have an `origin` instead,
-- from which playthrough_id() makes their id, so that no row is rewritten here.
ALTER TABLE versions
    ALTER origin DROP NOT NULL,
    ADD playthrough text COLLATE "C",
    ADD played_at_by_age timestamptz, -- from the age that the write gave
    ADD ended_at timestamptz; -- set on a dead run's last version, which only operators see
ALTER TABLE retired_revs ADD playthrough text COLLATE "C";

-- The permadeath runs that are over, whether or not the server ever had a save of them.
CREATE TABLE deaths (
    owner_id uuid NOT NULL REFERENCES vaults ON DELETE CASCADE,
    slot text COLLATE "C" NOT NULL,
    playthrough text COLLATE "C" NOT NULL,
    ended_at timestamptz NOT NULL DEFAULT now(),
    needs_expiry boolean NOT NULL, -- its last version may still be kept
    PRIMARY KEY (owner_id, slot, playthrough)
);
CREATE INDEX ON deaths (ended_at) WHERE needs_expiry;
