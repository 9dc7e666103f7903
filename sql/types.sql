-- What the server's C and the functions pass to each other. C sends a composite as a binary
-- record, so the order and the types of its fields are part of the call.

-- A request's token. A player's token gives player_id itself. With an operator's key, the request
-- names a player to act as, or the game whose templates it is about.
CREATE TYPE credential AS (
    player_id uuid,
    secret_hash bytea,
    is_key boolean,
    game text,
    age_ms integer, -- since the request started, which is when a token's expiry is judged
    -- With a key, the route and the path, for the audit log.
    action text,
    target text
);

-- Who a credential turned out to be.
CREATE TYPE caller AS (owner_id uuid, game text, session_id uuid, device text, is_operator boolean);

-- Every function that a handler calls has `problem` as its first column: null, or why it refused.
-- `tag` names what the reply is about: its ETag, or for a sign-in the player.
CREATE TYPE reply AS (problem text, status integer, body text, tag text);

-- A write that has an Idempotency-Key, between keyed_begin() and keyed_end().
CREATE TYPE keyed_write AS (
    owner_id uuid,
    is_stream boolean, -- these three are from key_parts()
    name text,
    serial bigint,
    is_new boolean, -- for a stream: this is its first key
    fingerprint bytea,
    is_repeat boolean,
    first_reply reply
);

-- The device that is signing in.
CREATE TYPE device AS (key_hash bytea, name text, token_hash bytea, merge boolean, while_banned boolean);

CREATE TYPE sign_in_call AS (game text, device device);

-- A ticket that its provider has vouched for, under that revision of the provider's settings. The
-- claims are an ID token's JSON, or for Steam only {"sub"}.
CREATE TYPE ticket AS (provider text, revision bigint, claims text);

-- What a write says about the version that it replaces.
CREATE TYPE precondition AS (
    bases text[], -- any of these will do; '*' is any live head
    is_strict boolean, -- it came as a conditional header, so on_conflict can't excuse it
    resolves text[]
);

-- A write as decoded.
CREATE TYPE draft AS (
    slot text,
    is_put boolean,
    on_conflict text,
    permadeath boolean,
    allow_downgrade boolean,
    label text,
    format integer,
    build text,
    playtime double precision,
    progress double precision,
    played_at text,
    meta text,
    from_slot text,
    from_version text,
    template text,
    paths text[],
    hashes bytea[],
    shared boolean[],
    playthrough text,
    age_ms bigint, -- how long ago it was played
    attributes text[],
    modified_us bigint[],
    empty_folders text, -- null if the write says nothing of attributes
    since text, -- the files are changes to this version's
    removed text[]
);

CREATE TYPE file_entry AS (
    path text COLLATE "C",
    hash bytea,
    size bigint,
    shared boolean,
    attributes text,
    modified_us bigint
);

-- A call's progress. Each group of arrays has one element for each item, and is null without any.
CREATE TYPE updates AS (
    stat_names text[],
    stat_scopes text[], -- empty for none
    stat_operations text[],
    stat_operands text[], -- numbers, as they were written
    unlocks text[],
    journal_names text[],
    journal_entries text[],
    journal_states text[]
);

-- All of a call to write a version. For `sizes` and `frames` see content_adopt().
CREATE TYPE write_call AS (
    credential credential,
    key text,
    draft draft,
    expected precondition,
    sizes bigint[],
    frames bytea[],
    updates updates
);

-- What a request has besides, if it offers a lost player's values: see offers.sql.
CREATE TYPE offer_request AS (
    player text,
    stat_operations text[],
    stat_seen_ms bigint[],
    -- The values include each of these series up to its mark. Null if the device can't tell.
    series uuid[],
    marks bigint[],
    -- For some of them, the request that ended at the mark: its `first`, and its stats' items.
    firsts bigint[],
    item_places integer[], -- in `series`, from 1
    item_times integer[],
    item_operands text[]
);

-- What a request that belongs to a series has besides its `updates`.
CREATE TYPE series_request AS (
    id uuid,
    first bigint,
    last bigint,
    may_skip boolean,
    not_before_ms bigint,
    as_of_ms bigint,
    unless_key text,
    offer offer_request, -- null without `offer_of`
    stat_times integer[],
    stat_ages_ms bigint[],
    settings text,
    settings_age_ms bigint
);

-- One of a stat's items. It stands for `times` updates, and made_ms is null if that was just now.
CREATE TYPE stat_item AS (
    number integer, -- in the request's list, from 1
    scope text,
    operation text,
    operand numeric,
    times integer,
    made_ms bigint,
    offer jsonb -- for an offer: {"of": the lost player, "operation", "seen_ms"}
);

-- What updating stats came to.
CREATE TYPE stat_outcome AS (
    room bigint, -- see progress_room()
    shown text[], -- each item's JSON for the reply, or null if it was refused
    refusals text[], -- see item_refuse()
    candidates text[] -- the achievements whose conditions may hold now
);

-- A call of progress_post() with no key, or of series_post(), for their batch form.
CREATE TYPE progress_call AS (credential credential, updates updates, series series_request);

-- A tus upload, as its replies' headers show it.
CREATE TYPE upload_state AS (
    problem text,
    owner_id uuid,
    id uuid,
    length bigint,
    received bigint,
    finished boolean,
    encoding text,
    sha256 bytea,
    expires text, -- as an HTTP date
    metadata bytea
);

-- The players whom a leaderboard is limited to. `providers` and `subjects` pair up.
CREATE TYPE friends AS (players uuid[], providers text[], subjects text[], external_ids text[]);

-- The place just before a leaderboard's page: how many rows precede it, and the last of them.
CREATE TYPE board_place AS (
    rank bigint,
    is_estimated boolean,
    sort_key numeric,
    reached_at timestamptz,
    player_id uuid
);
