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
    document json NOT NULL
);

-- Operators' tokens. One with no game is an admin token.
CREATE TABLE operator_keys (
    name text PRIMARY KEY,
    game text COLLATE "C" REFERENCES games,
    secret_hash bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON operator_keys (secret_hash);

CREATE TABLE players (
    id uuid PRIMARY KEY REFERENCES vaults,
    game text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    banned boolean NOT NULL DEFAULT false,
    display_name text,
    -- These four are null for a guest.
    username text,
    username_key text COLLATE "C", -- the username without case or Unicode form
    password_hash text,
    recovery_hashes bytea[]
);
CREATE UNIQUE INDEX ON players (game, username_key) WHERE username_key IS NOT NULL;

-- A signed-in device. A revoked one stays so that its key is refused, not taken for a new guest's.
CREATE TABLE sessions (
    player_id uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    game text COLLATE "C" NOT NULL,
    key_hash bytea,
    device text,
    created_at timestamptz NOT NULL DEFAULT now(),
    sign_ins integer NOT NULL DEFAULT 0,
    revoked boolean NOT NULL DEFAULT false,
    last_refused json,
    PRIMARY KEY (player_id, id)
) WITH (fillfactor = 90);
CREATE UNIQUE INDEX ON sessions (key_hash, game) WHERE key_hash IS NOT NULL;

CREATE TABLE tokens (
    player_id uuid NOT NULL,
    secret_hash bytea NOT NULL,
    session_id uuid NOT NULL,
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
    purged_through integer NOT NULL DEFAULT 0,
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

-- The revs of removed versions, a row for each batch: they tell "gone" from "never seen".
CREATE TABLE retired_revs (
    owner_id uuid NOT NULL,
    slot text COLLATE "C" NOT NULL,
    last_version integer NOT NULL,
    revs text[] COLLATE "C" NOT NULL,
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
    status integer NOT NULL,
    body text,
    rev text,
    PRIMARY KEY (owner_id, is_stream, name)
);
CREATE INDEX ON idempotency_keys (expires_at) WHERE expires_at IS NOT NULL;
