-- One row, by which a database tells itself from its copies: see functions/operators/live.sql.
CREATE TABLE live (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    claim uuid,
    home text, -- where the database was when it drew that claim
    -- What it may take from another claim since `go-live`, and has yet to: shipping, cold or both.
    takeovers text[] NOT NULL DEFAULT '{}',
    declared_at timestamptz
);
INSERT INTO live DEFAULT VALUES;

-- One row, once --cold-to has been given: see functions/content/cold.sql.
CREATE TABLE cold_state (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    folder bytea NOT NULL, -- how each of its objects' ids begins
    has_folder boolean NOT NULL DEFAULT false, -- the bucket has been seen to hold that
    is_paused boolean NOT NULL DEFAULT false, -- by `bring-back`
    bytes bigint NOT NULL DEFAULT 0, -- of all its objects
    day integer NOT NULL DEFAULT 0, -- counts the daily rounds
    keep_days integer NOT NULL DEFAULT 0, -- the longest --cold-keep, less the days since a mover had it
    day_began_at timestamptz,
    last_owner uuid -- how far a round has come
);

CREATE TABLE cold_objects (
    id bytea PRIMARY KEY,
    bytes bigint NOT NULL, -- 0 for one that was only found in the bucket
    made_day integer NOT NULL,
    unnamed_day integer, -- since when no reference has named it
    is_sparse boolean NOT NULL DEFAULT false -- what is left in it should move to a new object
);

-- There is a row for every owner with a reference to an object. It may outlast them by a day.
CREATE TABLE cold_owners (
    owner_id uuid NOT NULL REFERENCES vaults ON DELETE CASCADE,
    object bytea NOT NULL,
    bytes bigint NOT NULL,
    PRIMARY KEY (owner_id, object)
);
CREATE INDEX ON cold_owners (object);
