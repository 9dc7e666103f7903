-- Storing a version whose place has been decided, within the game's limits.

-- A longer list of files goes in pages.
CREATE FUNCTION max_unpaged_files() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 64';

CREATE FUNCTION is_within_limits(p_game games, p_used_bytes bigint, p_file_count integer, p_sizes bigint[])
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT p_used_bytes <= p_game.limits_stored_bytes AND p_file_count <= p_game.limits_files
           AND p_game.limits_file_bytes >= ALL (p_sizes)
$$;

CREATE FUNCTION refuse_large_file(p_limit bigint) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('too_large', format('A file may be up to %s bytes in this game.', p_limit))
$$;

-- For a version that has been stored, and is not within the limits: makes room, or refuses.
CREATE FUNCTION limits_enforce(p_next versions, p_file_count integer, p_sizes bigint[],
                               p_may_exceed_quota boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_game games := game_of(p_next.owner_id);
BEGIN
    IF v_game.limits_file_bytes < ANY (p_sizes) THEN
        PERFORM refuse_large_file(v_game.limits_file_bytes);
    ELSIF p_file_count > v_game.limits_files THEN
        PERFORM refuse('too_large', format('A version may have up to %s files in this game, and '
            'this one has %s.', v_game.limits_files, p_file_count));
    ELSIF NOT history_make_room(p_next.owner_id, p_next.slot, v_game) AND NOT p_may_exceed_quota THEN
        PERFORM refuse_quota(v_game.limits_stored_bytes);
    END IF;
END $$;

-- The last changes to a new version's row.
CREATE FUNCTION version_numbered(p_next versions, p_number integer) RETURNS versions
LANGUAGE plpgsql AS $$
BEGIN
    p_next.version := p_number;
    p_next.rev := new_rev(p_number);
    p_next.row_bytes := pg_column_size(p_next);
    RETURN p_next;
END $$;

-- Adds numbered versions to their slots, one for each owner, and charges for each its row and its
-- p_more_bytes. Returns the slots that are due to be thinned: thinning only now and then spreads its
-- cost over many writes. Given `=` in place of ANY, a planner that once saw a small table would go
-- on reading all of it.
CREATE FUNCTION versions_add(p_versions versions[], p_more_bytes bigint[]) RETURNS slots[]
LANGUAGE plpgsql AS $$
DECLARE
    v_due slots[];
    v_first_today uuid[];
BEGIN
    WITH added AS (INSERT INTO versions SELECT * FROM unnest(p_versions)),
    next AS (SELECT owner_id, slot, version, side, row_bytes + p_more_bytes[ordinality] AS bytes
             FROM unnest(p_versions) WITH ORDINALITY),
    moved AS (
        UPDATE slots s
        SET last_version = version, unthinned = unthinned + 1, written_at = now(), needs_packing = true,
            head = CASE WHEN side THEN head ELSE version END,
            previous = CASE WHEN side OR deleted_at IS NOT NULL THEN previous ELSE head END,
            deleted_at = CASE WHEN side THEN deleted_at END,
            needs_expiry = side AND deleted_at IS NOT NULL
        FROM next WHERE s.owner_id = ANY (ARRAY[next.owner_id]) AND name = slot
        RETURNING CASE WHEN unthinned >= 32 THEN s END AS due),
    charged AS (
        UPDATE vaults
        SET used_bytes = used_bytes + bytes, saves = saves + 1, uncounted_saves = uncounted_saves + 1,
            list_tag = random_tag()
        FROM next WHERE id = ANY (ARRAY[owner_id])
        RETURNING id, uncounted_day)
    SELECT ARRAY(SELECT due FROM moved WHERE (due).name IS NOT NULL),
           ARRAY(SELECT id FROM charged WHERE uncounted_day <> now()::date)
    INTO v_due, v_first_today;
    IF v_first_today <> '{}' THEN
        PERFORM saves_begin_day(id) FROM unnest(v_first_today) id;
    END IF;
    RETURN v_due;
END $$;

-- Numbers one version and stores it, with its content.
CREATE FUNCTION version_store(p_next versions, p_hashes bytea[], p_sizes bigint[], p_frames bytea[],
                              p_settles_conflict boolean) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_file_count integer := coalesce(p_next.file_count, cardinality(p_next.paths));
    v_sizes bigint[];
    v_named bytea[];
    v_page_bytes bigint := 0;
    v_content_bytes bigint;
    v_due slots[];
BEGIN
    IF array_position(p_next.sizes, NULL) IS NOT NULL THEN
        p_next.sizes := content_sizes(p_next.owner_id, p_next.hashes, p_next.sizes);
    END IF;
    v_sizes := p_next.sizes;
    IF cardinality(p_next.paths) > max_unpaged_files() AND p_next.shared IS NULL THEN
        SELECT s.*, files_hash_of(p_next), v_file_count, total_size(v_sizes), '{}', '{}', '{}', NULL, NULL
        INTO p_next.pages, v_named, v_page_bytes, p_next.files_hash, p_next.file_count, p_next.total_bytes,
             p_next.paths, p_next.hashes, p_next.sizes, p_next.attributes, p_next.modified_us
        FROM pages_store(p_next) s;
    ELSIF v_file_count > 1 THEN
        v_named := ARRAY(SELECT DISTINCT unnest(p_next.hashes));
    END IF;
    IF p_next.pages IS NOT NULL THEN
        PERFORM pages_count(p_next.owner_id, p_next.pages, 1);
    END IF;
    v_content_bytes := content_adopt(p_next.owner_id, coalesce(v_named, p_next.hashes), p_hashes, p_sizes,
                                     p_frames);
    p_next := version_numbered(p_next, (SELECT last_version + 1 FROM slots
                                        WHERE owner_id = p_next.owner_id AND name = p_next.slot));
    v_due := versions_add(ARRAY[p_next], ARRAY[v_content_bytes + v_page_bytes]);

    -- A merge can leave a player over the quota, with conflicts that must still be settled.
    PERFORM limits_enforce(p_next, v_file_count, v_sizes, p_settles_conflict AND v_content_bytes = 0)
    FROM vaults v WHERE id = p_next.owner_id
     AND (SELECT is_within_limits(g, used_bytes, v_file_count, v_sizes) FROM games g WHERE id = v.game) IS NOT TRUE;
    PERFORM history_thin(owner_id, name) FROM unnest(v_due);
    RETURN p_next;
END $$;
