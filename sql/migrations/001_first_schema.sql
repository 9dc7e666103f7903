-- The tables. Every rule about them is in ../functions.
--
-- The tables that each save writes have no CHECK and no foreign key, because PostgreSQL prepares
-- those afresh for every statement. The vault's lock (lock_vault) keeps them consistent instead.

-- All that one owner has stored. An owner is a player, or a game for its templates.
CREATE TABLE vaults (
    id uuid PRIMARY KEY,
    game text COLLATE "C" NOT NULL,
    used_bytes bigint NOT NULL DEFAULT 0,
    uploaded_bytes bigint NOT NULL DEFAULT 0, -- the sum of its uploads' charges
    -- Drawn afresh whenever the slot list changes, so it never repeats after a restore.
    list_tag bigint NOT NULL DEFAULT 0,
    progress_tag bigint NOT NULL DEFAULT 0, -- the same for progress, or for a game's document
    saves bigint NOT NULL DEFAULT 0, -- versions ever written
    -- The highest version number of any slot whose tombstone was dropped; new slots start above it.
    version_floor integer NOT NULL DEFAULT 0
) WITH (fillfactor = 70);

CREATE TABLE games (
    id text COLLATE "C" PRIMARY KEY,
    vault_id uuid NOT NULL REFERENCES vaults,
    -- The document's limits and history rules, with the defaults filled in.
    limits_file_bytes bigint NOT NULL,
    limits_stored_bytes bigint NOT NULL,
    limits_upload_bytes bigint NOT NULL,
    limits_slots integer NOT NULL,
    limits_files integer NOT NULL,
    limits_tombstones integer NOT NULL,
    limits_progress_rows integer NOT NULL,
    limits_token_idle_seconds integer NOT NULL,
    limits_signups_per_hour integer NOT NULL,
    history_versions integer NOT NULL,
    history_hours integer NOT NULL,
    history_days integer NOT NULL,
    history_displaced integer NOT NULL,
    history_displaced_days integer NOT NULL
);

-- Apart from games, whose rows every save reads.
CREATE TABLE game_documents (
    game text COLLATE "C" PRIMARY KEY REFERENCES games,
    document json NOT NULL,
    is_strict boolean NOT NULL,
    settings jsonb NOT NULL,
    -- While new definitions are being applied to existing players, the last player done.
    catch_up_at timestamptz,
    catch_up_id uuid
);

CREATE TABLE players (
    id uuid PRIMARY KEY REFERENCES vaults,
    game text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    banned boolean NOT NULL DEFAULT false,
    display_name text,
    display_key text COLLATE "C", -- for searching: without case or Unicode form
    external_id text COLLATE "C", -- the studio's own name for the player
    -- These four are null for a player with no password.
    username text,
    username_key text COLLATE "C", -- the username without case or Unicode form
    password_hash text,
    recovery_hashes bytea[]
);
CREATE UNIQUE INDEX ON players (game, username_key) WHERE username_key IS NOT NULL;
CREATE UNIQUE INDEX ON players (game, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX ON players (game, display_key, id) WHERE display_key IS NOT NULL;
CREATE INDEX ON players (game, created_at, id);

-- A signed-in device. A revoked one stays so that its key is refused, not taken for a new guest's.
CREATE TABLE sessions (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    game text COLLATE "C" NOT NULL,
    key_hash bytea,
    device text,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked boolean NOT NULL DEFAULT false,
    last_refused json,
    PRIMARY KEY (player_id, id)
) WITH (fillfactor = 90);
CREATE UNIQUE INDEX ON sessions (key_hash, game) WHERE key_hash IS NOT NULL;

CREATE TABLE tokens (
    player_id uuid NOT NULL,
    secret_hash bytea NOT NULL,
    session_id uuid NOT NULL,
    game text COLLATE "C" NOT NULL,
    device text,
    last_seen timestamptz NOT NULL,
    renew_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (player_id, secret_hash)
) WITH (fillfactor = 90);

CREATE TABLE pairing_codes (
    code_hash bytea PRIMARY KEY,
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON pairing_codes (player_id);

-- Rate limits. A bucket's allowance is whole again at full_at.
CREATE UNLOGGED TABLE throttles (
    bucket text COLLATE "C" PRIMARY KEY,
    full_at timestamptz NOT NULL
);

CREATE TABLE slots (
    owner_id uuid NOT NULL,
    name text COLLATE "C" NOT NULL,
    head integer NOT NULL,
    previous integer, -- the head before this one
    last_version integer NOT NULL,
    conflicts integer NOT NULL DEFAULT 0,
    unthinned integer NOT NULL DEFAULT 0, -- writes since the history was thinned
    written_at timestamptz NOT NULL DEFAULT now(),
    deleted_at timestamptz, -- set while the head is a tombstone
    -- Work for the jobs. The indexed flags seldom change, so a save leaves the indexes alone.
    needs_packing boolean NOT NULL DEFAULT true,
    needs_expiry boolean NOT NULL DEFAULT false,
    claimed_at timestamptz,
    PRIMARY KEY (owner_id, name)
) WITH (fillfactor = 70);
CREATE INDEX ON slots (owner_id, name) WHERE needs_packing;
CREATE INDEX ON slots (deleted_at) WHERE needs_expiry;

CREATE TABLE versions (
    owner_id uuid NOT NULL,
    slot text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    rev text COLLATE "C" NOT NULL,
    parent text COLLATE "C",
    saved_at timestamptz NOT NULL,
    session_id uuid,
    device text,
    -- The game's fields.
    label text,
    format integer NOT NULL,
    build text,
    playtime double precision,
    progress double precision,
    played_at timestamptz,
    meta json NOT NULL,
    -- The files, sorted by path. A link to the template's file is shared and has no hash or size.
    paths text[] COLLATE "C" NOT NULL,
    hashes bytea[] NOT NULL,
    sizes bigint[] NOT NULL,
    shared boolean[],
    template text COLLATE "C",
    -- Its place in the history.
    origin integer NOT NULL, -- the first version of the game that it continues
    former_rev text COLLATE "C", -- its rev as a guest's, before a merge renumbered it
    deleted boolean NOT NULL, -- a tombstone
    permadeath boolean NOT NULL,
    pinned boolean NOT NULL,
    conflict boolean NOT NULL, -- an open conflict
    side boolean NOT NULL, -- stored beside the head, not as the head
    ancestor text COLLATE "C", -- if it is off the head's line, the rev where it left that line
    shielded_at timestamptz, -- when it lost a conflict or was displaced
    row_bytes integer NOT NULL, -- what this row counts for in the quota
    PRIMARY KEY (owner_id, slot, version)
);
ALTER TABLE versions ALTER hashes SET STORAGE EXTERNAL;
CREATE INDEX ON versions (template) WHERE template IS NOT NULL;

-- The revs of removed versions, a row for each game in a batch: they tell "gone" from "never seen".
CREATE TABLE retired_revs (
    owner_id uuid NOT NULL,
    slot text COLLATE "C" NOT NULL,
    last_version integer NOT NULL,
    origin integer, -- null for tombstones, which are no game's saves
    is_purged boolean NOT NULL,
    revs text[] COLLATE "C" NOT NULL,
    former_revs text[] COLLATE "C" NOT NULL,
    PRIMARY KEY (owner_id, slot, last_version)
);

-- A file's bytes. Content of up to one piece (1 MiB) is the zstd frame in `frame`, and longer
-- content is in `pieces`. With a `base`, `frame` is a delta against that content, which is whole.
CREATE TABLE contents (
    owner_id uuid NOT NULL,
    sha256 bytea NOT NULL,
    size bigint NOT NULL,
    charge bigint, -- its first compressed size; null until every piece is staged
    refs integer NOT NULL, -- the versions that name it: it counts in the quota while there are any
    holds integer NOT NULL, -- the deltas and uploads that need it
    packable boolean NOT NULL DEFAULT true, -- false once a delta was tried and didn't pay
    damaged boolean NOT NULL DEFAULT false, -- a read failed; it counts as missing until sent again
    base bytea,
    frame bytea,
    PRIMARY KEY (owner_id, sha256)
);
ALTER TABLE contents ALTER frame SET STORAGE EXTERNAL;

CREATE TABLE pieces (
    owner_id uuid NOT NULL,
    sha256 bytea NOT NULL,
    number integer NOT NULL,
    frame bytea NOT NULL,
    PRIMARY KEY (owner_id, sha256, number)
);
ALTER TABLE pieces ALTER frame SET STORAGE EXTERNAL;

-- A lease on content that no version names yet: a tus upload, or (with no length) a large write
-- that is under way.
CREATE TABLE uploads (
    owner_id uuid NOT NULL REFERENCES vaults,
    id uuid NOT NULL,
    length bigint,
    received bigint NOT NULL DEFAULT 0,
    finished boolean NOT NULL DEFAULT false,
    charge bigint NOT NULL DEFAULT 0, -- what it counts for in the quota, once finished
    encoding text,
    sha256 bytea, -- as declared, and once finished as found
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (owner_id, id)
);
CREATE INDEX ON uploads (expires_at);
CREATE INDEX ON uploads (owner_id) WHERE NOT finished;

CREATE TABLE upload_chunks (
    owner_id uuid NOT NULL,
    upload_id uuid NOT NULL,
    start bigint NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (owner_id, upload_id, start),
    FOREIGN KEY (owner_id, upload_id) REFERENCES uploads ON DELETE CASCADE
);
ALTER TABLE upload_chunks ALTER bytes SET STORAGE EXTERNAL;

CREATE TABLE upload_holds (
    owner_id uuid NOT NULL,
    upload_id uuid NOT NULL,
    sha256 bytea NOT NULL,
    PRIMARY KEY (owner_id, upload_id, sha256)
);

-- A key STREAM/N is the row `name` = STREAM, with `serial` = N and no expiry.
CREATE TABLE idempotency_keys (
    owner_id uuid NOT NULL,
    is_stream boolean NOT NULL,
    name text COLLATE "C" NOT NULL,
    serial bigint,
    used_at timestamptz NOT NULL,
    expires_at timestamptz,
    fingerprint bytea NOT NULL,
    status integer, -- null once the reply has been dropped
    body text,
    rev text,
    PRIMARY KEY (owner_id, is_stream, name)
);
CREATE INDEX ON idempotency_keys (expires_at) WHERE expires_at IS NOT NULL;

-- Progress: what the game document defines. These rows are rebuilt from it.

-- One for each stat that is defined, or that a condition or a leaderboard names.
CREATE TABLE stat_rules (
    game text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    lowest numeric,
    highest numeric,
    max_change numeric,
    increment_only boolean NOT NULL,
    server_only boolean NOT NULL,
    standard numeric, -- its default
    total text NOT NULL,
    -- What an update must go on to look at.
    has_conditions boolean NOT NULL,
    has_resetting_boards boolean NOT NULL,
    -- The boards that never reset, copied here to spare each update a query.
    board_numbers integer[] NOT NULL,
    board_scopes text[] NOT NULL,
    board_signs integer[] NOT NULL,
    PRIMARY KEY (game, name)
);

CREATE TABLE achievements (
    game text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    position integer NOT NULL,
    name text NOT NULL,
    description text,
    hidden boolean NOT NULL,
    is_automatic boolean NOT NULL, -- it has conditions
    PRIMARY KEY (game, id)
);

-- `kind` is stat, journal or achievement, and `subject` is the name of that. `scope` is a stat's
-- scope or a journal's state, and empty for all of them.
CREATE TABLE conditions (
    game text COLLATE "C" NOT NULL,
    achievement text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    scope text COLLATE "C" NOT NULL,
    at_least numeric,
    at_most numeric
);
CREATE INDEX ON conditions (game, achievement);

-- Each bound of each condition. An update looks only at those that it crossed.
CREATE TABLE thresholds (
    game text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    scope text COLLATE "C" NOT NULL,
    bound numeric NOT NULL,
    achievement text COLLATE "C" NOT NULL,
    PRIMARY KEY (game, kind, subject, scope, bound, achievement)
);

-- A board that leaves the document only goes inactive, so its scores are there if it returns.
CREATE TABLE leaderboards (
    number integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    game text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    stat text COLLATE "C" NOT NULL,
    scope text COLLATE "C" NOT NULL, -- empty for the total
    sign integer NOT NULL, -- -1 if the highest value is first
    period_unit text NOT NULL, -- day, week or month; empty if it never resets
    is_active boolean NOT NULL,
    is_complete boolean NOT NULL, -- existing players are all on it
    UNIQUE (game, id, stat, scope, sign, period_unit)
);
CREATE INDEX ON leaderboards (game, stat) WHERE is_active;

-- Progress: what players have.

CREATE TABLE stats (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    name text COLLATE "C" NOT NULL,
    scope text COLLATE "C" NOT NULL, -- empty for none
    value numeric NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (player_id, name, scope)
) WITH (fillfactor = 80);

CREATE TABLE unlocks (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    achievement text COLLATE "C" NOT NULL,
    unlocked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (player_id, achievement)
);

CREATE TABLE journal_entries (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    journal text COLLATE "C" NOT NULL,
    entry text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL, -- new or seen, which is also their order
    PRIMARY KEY (player_id, journal, entry)
);

CREATE TABLE settings (
    player_id uuid PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    document jsonb NOT NULL -- only what the player changed
);

CREATE TABLE scores (
    player_id uuid NOT NULL,
    board integer NOT NULL,
    period date NOT NULL, -- its first day; 1970-01-01 on a board that never resets
    sort_key numeric NOT NULL, -- the value times the board's sign
    reached_at timestamptz NOT NULL,
    hidden boolean NOT NULL, -- the player is banned
    parts jsonb, -- on a board that resets, each scope's value in the period
    PRIMARY KEY (player_id, board, period)
);
CREATE INDEX ON scores (board, period, sort_key, reached_at, player_id) WHERE NOT hidden;
-- Ids are random, so these are a fair sample of one player in 256, which distant ranks come from.
CREATE INDEX ON scores (board, period, sort_key, reached_at, player_id)
    WHERE NOT hidden AND player_id < '01000000-0000-0000-0000-000000000000';

-- How many players a game has (an empty `achievement`), and how many have each achievement. A count
-- is the sum of its shards. Each connection adds to a shard of its own, so none waits for another.
CREATE TABLE tallies (
    game text COLLATE "C" NOT NULL,
    achievement text COLLATE "C" NOT NULL,
    shard integer NOT NULL,
    count bigint NOT NULL,
    PRIMARY KEY (game, achievement, shard)
) WITH (fillfactor = 50);

-- Operators.

CREATE TABLE operator_keys (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text COLLATE "C" NOT NULL,
    kind text NOT NULL CHECK (kind IN ('admin', 'metrics', 'server')),
    game text COLLATE "C" REFERENCES games CHECK ((game IS NOT NULL) = (kind = 'server')),
    secret_hash bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE NULLS NOT DISTINCT (game, name)
);
CREATE INDEX ON operator_keys (secret_hash);

CREATE TABLE audit_entries (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    key_name text NOT NULL,
    game text COLLATE "C",
    action text NOT NULL,
    -- These three are cleared when the player is erased.
    player_id uuid,
    target text,
    detail json
);
CREATE INDEX ON audit_entries (game, id);
CREATE INDEX ON audit_entries (player_id, id) WHERE player_id IS NOT NULL;

-- A game's totals on a day. The row whose day is infinity is a count that is still under way.
CREATE TABLE surveys (
    game text COLLATE "C" NOT NULL,
    day date NOT NULL,
    as_of timestamptz NOT NULL,
    players bigint NOT NULL,
    slots bigint NOT NULL,
    saves bigint NOT NULL,
    stored_bytes bigint NOT NULL,
    conflicts bigint NOT NULL,
    stats jsonb NOT NULL,
    last_at timestamptz, -- the last player counted
    last_id uuid,
    PRIMARY KEY (game, day)
);

CREATE TABLE rollbacks (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    game text COLLATE "C" NOT NULL REFERENCES games,
    build text,
    since timestamptz,
    until timestamptz,
    state text NOT NULL DEFAULT 'planning',
    is_planned boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    players_total bigint NOT NULL,
    players_seen bigint NOT NULL DEFAULT 0,
    last_at timestamptz, -- the last player seen
    last_id uuid,
    outcomes jsonb NOT NULL DEFAULT '{}' -- how many slots have each
);

-- `outcome` is planned, restored, moved_on, no_earlier_version or refused.
CREATE TABLE rollback_slots (
    rollback integer NOT NULL REFERENCES rollbacks,
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    slot text COLLATE "C" NOT NULL,
    bad_rev text NOT NULL,
    good_rev text,
    outcome text COLLATE "C" NOT NULL,
    detail text,
    PRIMARY KEY (rollback, player_id, slot)
);
CREATE INDEX ON rollback_slots (rollback, outcome, player_id, slot);
CREATE INDEX ON rollback_slots (player_id);
