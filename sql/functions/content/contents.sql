-- Content and its counts. A row lives while a version or a page names it (refs) or a delta or an upload
-- needs it (holds), and goes in the transaction that takes the last of those away.

CREATE FUNCTION piece_bytes() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 1048576';

-- Where an owner's rows for some hashes are, which the owner's lock keeps true. Given
-- `sha256 = ANY (...)`, a planner that expects few rows for an owner reads them all, and compares
-- each with the whole array.
CREATE FUNCTION content_rows(p_owner uuid, p_hashes bytea[]) RETURNS tid[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT found.ctid FROM unnest(p_hashes) hash, LATERAL (
        SELECT ctid FROM contents WHERE owner_id = p_owner AND sha256 = hash OFFSET 0) found);
END $$;

-- If not, none of the owner's content is marked, and a write need not look.
CREATE FUNCTION may_have_damage(p_owner uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT had_damage FROM vaults WHERE id = p_owner);
END $$;

-- A merge may have replaced a damaged base by a sound delta, on which nothing can be built: see is_better_copy().
CREATE FUNCTION is_unusable_base(p_owner uuid, p_sha256 bytea) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM contents WHERE owner_id = p_owner AND sha256 = p_sha256 AND (damaged OR base IS NOT NULL));
END $$;

-- Whether content is known not to load. A read marks only what it asked for, not the deltas against that.
CREATE FUNCTION is_damaged(p_content contents) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT p_content.damaged OR p_content.base IS NOT NULL AND is_unusable_base(p_content.owner_id, p_content.base)
$$;

-- The size of each file. p_sizes has those of the content that came with the write; the owner must
-- already hold the rest.
CREATE FUNCTION content_sizes(p_owner uuid, p_hashes bytea[], p_sizes bigint[]) RETURNS bigint[]
LANGUAGE plpgsql AS $$
DECLARE
    v_sizes bigint[];
    v_missing text[];
BEGIN
    SELECT array_agg(size ORDER BY n),
           array_agg(DISTINCT encode(hash, 'hex')) FILTER (WHERE size IS NULL AND hash IS NOT NULL)
    INTO v_sizes, v_missing
    FROM (SELECT n, hash, coalesce(f.size, (
              SELECT c.size FROM contents c
              WHERE c.owner_id = p_owner AND c.sha256 = f.hash AND c.charge IS NOT NULL
                AND NOT is_damaged(c))) AS size
          FROM unnest(p_hashes, p_sizes) WITH ORDINALITY f (hash, size, n) OFFSET 0) files;
    IF v_missing IS NOT NULL THEN
        PERFORM refuse_missing(v_missing);
    END IF;
    RETURN v_sizes;
END $$;

CREATE FUNCTION refuse_missing(p_hashes text[]) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('missing_content',
                  'The server doesn''t hold the content listed in "missing". Send those files whole.',
                  json_build_object('missing', p_hashes))
$$;

-- Stored content was sent again, so it needn't stay damaged or packed. p_frame is its one piece,
-- or null if its pieces have just been staged.
CREATE FUNCTION content_refresh(p_owner uuid, p_sha256 bytea, p_frame bytea) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_base bytea;
BEGIN
    SELECT base INTO v_base FROM contents
    WHERE owner_id = p_owner AND sha256 = p_sha256 AND (damaged OR frame IS DISTINCT FROM p_frame);
    IF FOUND THEN
        UPDATE contents SET frame = p_frame, base = NULL, damaged = false
        WHERE owner_id = p_owner AND sha256 = p_sha256;
        PERFORM content_unhold(p_owner, ARRAY[v_base]);
    END IF;
END $$;

-- For a write that repeats a stored version: what it sent repairs that, and the rest must be sound.
CREATE FUNCTION content_confirm(p_owner uuid, p_hashes bytea[], p_sizes bigint[], p_frames bytea[]) RETURNS void
LANGUAGE sql AS $$
    SELECT content_refresh(p_owner, hash, frame)
    FROM unnest(p_hashes, p_frames) f (hash, frame) WHERE frame IS NOT NULL;
    SELECT content_sizes(p_owner, p_hashes, p_sizes);
$$;

-- A client that has the file will now be asked for it, instead of naming it by its hash.
CREATE FUNCTION content_mark_damaged(p_owner uuid, p_sha256 bytea) RETURNS void
LANGUAGE sql AS $$
    SELECT lock_vault(p_owner);
    UPDATE contents SET damaged = true WHERE owner_id = p_owner AND sha256 = p_sha256;
    UPDATE vaults SET had_damage = true WHERE id = p_owner;
$$;

-- It was marked, but has since read back with the right hash. An upload that is replacing it needs its pieces.
-- In release 0.1.0, one that failed left them beside a delta.
CREATE FUNCTION content_mark_sound(p_owner uuid, p_sha256 bytea) RETURNS void
LANGUAGE sql AS $$
    SELECT lock_vault(p_owner);
    WITH sound AS (
        UPDATE contents SET damaged = false WHERE owner_id = p_owner AND sha256 = p_sha256
          AND NOT EXISTS (SELECT FROM upload_holds WHERE owner_id = p_owner AND sha256 = p_sha256)
        RETURNING base)
    DELETE FROM pieces WHERE owner_id = p_owner AND sha256 = p_sha256 AND (SELECT base FROM sound) IS NOT NULL;
$$;

-- Adds one ref for each time that a hash is in p_named, and stores the content that came with the
-- write. A file of p_hashes that came with it has its size in p_sizes and, the first time that its
-- hash appears, its frame. Returns the bytes to charge.
CREATE FUNCTION content_adopt(p_owner uuid, p_named bytea[], p_hashes bytea[], p_sizes bigint[],
                              p_frames bytea[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    v_total bigint := 0;
    v_charge bigint;
    v_stored bytea[];
    v_resent integer[];
    v_group record;
    v_counted bigint;
BEGIN
    FOR i IN 1 .. coalesce(cardinality(p_frames), 0) LOOP
        CONTINUE WHEN p_frames[i] IS NULL;
        v_charge := length(p_frames[i]);
        INSERT INTO contents (owner_id, sha256, size, charge, refs, holds, frame)
        VALUES (p_owner, p_hashes[i], p_sizes[i], v_charge, 1, 0, p_frames[i]) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            v_total := v_total + v_charge;
            v_stored := array_append(v_stored, p_hashes[i]);
        ELSE
            v_resent := array_append(v_resent, i);
        END IF;
    END LOOP;
    IF v_stored = p_named AND v_resent IS NULL THEN
        RETURN v_total;
    END IF;

    FOR v_group IN SELECT * FROM hashes_by_count(ARRAY(SELECT unnest(p_named) EXCEPT ALL SELECT unnest(v_stored))) LOOP
        WITH counted AS (
            UPDATE contents SET refs = refs + v_group.times WHERE ctid = ANY (content_rows(p_owner, v_group.hashes))
            RETURNING refs, charge)
        SELECT v_total + coalesce(sum(charge) FILTER (WHERE refs = v_group.times), 0), count(*)
        INTO v_total, v_counted FROM counted;
        IF v_counted <> cardinality(v_group.hashes) THEN
            RAISE 'a version names content that is not stored';
        END IF;
    END LOOP;
    -- Only now: a delta that becomes whole lets go of its base, which may be one of these files.
    PERFORM content_refresh(p_owner, p_hashes[i], p_frames[i]) FROM unnest(v_resent) i;
    -- IS TRUE makes the list a hash table, where a join might loop over it for each upload.
    PERFORM upload_drop(p_owner, id) FROM uploads
    WHERE owner_id = p_owner AND finished AND (sha256 IN (SELECT unnest(p_hashes))) IS TRUE;
    RETURN v_total;
END $$;

-- Groups hashes by how often each appears, so that one statement can serve a whole group.
CREATE FUNCTION hashes_by_count(p_hashes bytea[]) RETURNS TABLE (times integer, hashes bytea[])
LANGUAGE sql IMMUTABLE AS $$
    SELECT times, array_agg(hash)
    FROM (SELECT hash, count(*)::integer AS times FROM unnest(p_hashes) hash
          WHERE hash IS NOT NULL GROUP BY hash) counted
    GROUP BY times
$$;

-- Deletes those of p_hashes that have exactly p_refs refs and no hold. Returns their charge.
CREATE FUNCTION content_collect(p_owner uuid, p_hashes bytea[], p_refs integer,
                                OUT charges bigint, OUT deleted integer)
LANGUAGE plpgsql AS $$
DECLARE
    v_long bytea[];
    v_bases bytea[];
BEGIN
    WITH gone AS (
        DELETE FROM contents
        WHERE ctid = ANY (content_rows(p_owner, p_hashes)) AND refs = p_refs AND holds = 0
        RETURNING sha256, size, charge, base)
    SELECT coalesce(sum(charge), 0), count(*), array_agg(sha256) FILTER (WHERE size > piece_bytes()),
           array_agg(base) FILTER (WHERE base IS NOT NULL)
    INTO charges, deleted, v_long, v_bases FROM gone;
    IF v_long IS NOT NULL THEN
        DELETE FROM pieces WHERE owner_id = p_owner AND sha256 = ANY (v_long);
    END IF;
    IF v_bases IS NOT NULL THEN
        PERFORM content_unhold(p_owner, v_bases);
    END IF;
END $$;

-- Takes away one hold for each time that a hash appears.
CREATE FUNCTION content_unhold(p_owner uuid, p_hashes bytea[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_group record;
BEGIN
    FOR v_group IN SELECT * FROM hashes_by_count(p_hashes) LOOP
        UPDATE contents SET holds = holds - v_group.times
        WHERE ctid = ANY (content_rows(p_owner, v_group.hashes));
        PERFORM content_collect(p_owner, v_group.hashes, 0);
    END LOOP;
END $$;

-- Takes away one ref for each time that a hash appears. Returns the bytes no longer charged.
CREATE FUNCTION content_release(p_owner uuid, p_hashes bytea[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    v_group record;
    v_collected record;
    v_freed bigint := 0;
BEGIN
    FOR v_group IN SELECT * FROM hashes_by_count(p_hashes) LOOP
        -- Most content loses its only ref: deleting it outright spares rewriting the row first.
        v_collected := content_collect(p_owner, v_group.hashes, v_group.times);
        v_freed := v_freed + v_collected.charges;
        CONTINUE WHEN v_collected.deleted = cardinality(v_group.hashes);

        WITH counted AS (
            UPDATE contents SET refs = refs - v_group.times
            WHERE ctid = ANY (content_rows(p_owner, v_group.hashes)) RETURNING refs, charge)
        SELECT v_freed + coalesce(sum(charge) FILTER (WHERE refs = 0), 0) INTO v_freed FROM counted;
        PERFORM content_collect(p_owner, v_group.hashes, 0);
    END LOOP;
    RETURN v_freed;
END $$;

-- Replaces p_to's copy of some content by p_from's, which is whole.
CREATE FUNCTION content_repair(p_from uuid, p_to uuid, p_sha256 bytea) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO pieces SELECT p_to, sha256, number, frame FROM pieces WHERE owner_id = p_from AND sha256 = p_sha256
    ON CONFLICT (owner_id, sha256, number) DO UPDATE SET frame = excluded.frame;
    SELECT content_refresh(p_to, sha256, frame) FROM contents WHERE owner_id = p_from AND sha256 = p_sha256;
$$;

-- Gives p_to its own sound copy of whole content, with no refs yet. Repairs come first, since a delta
-- that becomes whole lets go of its base, which may be one of these files.
CREATE FUNCTION content_copy(p_from uuid, p_to uuid, p_hashes bytea[]) RETURNS void
LANGUAGE sql AS $$
    SELECT content_repair(p_from, p_to, hash)
    FROM unnest(ARRAY(SELECT sha256 FROM contents c WHERE ctid = ANY (content_rows(p_to, p_hashes)) AND is_damaged(c))) hash
    WHERE may_have_damage(p_to);
    WITH copied AS (
        INSERT INTO contents AS c (owner_id, sha256, size, charge, refs, holds, frame)
        SELECT p_to, sha256, size, charge, 0, 0, frame FROM contents
        WHERE ctid = ANY (content_rows(p_from, p_hashes))
        ON CONFLICT (owner_id, sha256) DO UPDATE SET charge = excluded.charge WHERE c.charge IS NULL
        RETURNING sha256)
    INSERT INTO pieces
    SELECT p_to, sha256, number, frame FROM pieces
    WHERE owner_id = p_from AND sha256 = ANY (ARRAY(SELECT sha256 FROM copied))
    ON CONFLICT DO NOTHING
$$;

-- The frames that rebuild pieces p_first to p_last of some content, in order, from one snapshot.
-- For a delta those are all of its base's frames, and then the delta. No rows: it is gone.
-- A piece that has been lost has a null frame, so that the next never takes its place. So does a base
-- that is not whole. If the content is marked, a row `suspect` comes first, and then all of its frames,
-- so that the server can check its SHA-256. Nothing else hands out the frames of such content.
CREATE FUNCTION content_frames(p_owner uuid, p_sha256 bytea, p_first integer, p_last integer)
RETURNS TABLE (role text, frame bytea)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_base bytea;
    v_last integer;
    v_is_suspect boolean;
BEGIN
    SELECT base, (size - 1) / piece_bytes(), is_damaged(c) INTO v_base, v_last, v_is_suspect FROM contents c
    WHERE owner_id = p_owner AND sha256 = p_sha256 AND charge IS NOT NULL;
    -- Between the steps of an erasure or a merge, a delta's base may be gone, or be yet to arrive.
    IF NOT FOUND OR v_base IS NOT NULL AND NOT has_settled_counts(p_owner) THEN
        RETURN;
    ELSIF v_is_suspect THEN
        RETURN QUERY SELECT 'suspect', NULL::bytea;
        p_first := 0;
        p_last := v_last;
    END IF;
    IF v_base IS NOT NULL THEN
        RETURN QUERY SELECT 'base', CASE WHEN f.role = 'whole' THEN f.frame END
                     FROM content_frames(p_owner, v_base, 0, 2147483647) f WHERE f.role <> 'suspect';
    END IF;
    RETURN QUERY SELECT CASE WHEN v_base IS NULL THEN 'whole' ELSE 'delta' END, c.frame FROM contents c
                 WHERE owner_id = p_owner AND sha256 = p_sha256 AND c.frame IS NOT NULL;
    IF NOT FOUND THEN
        RETURN QUERY SELECT 'whole', (SELECT p.frame FROM pieces p
                                      WHERE owner_id = p_owner AND sha256 = p_sha256 AND number = n)
                     FROM generate_series(p_first, least(p_last, v_last)) n;
    END IF;
END $$;

-- Those of several contents that are stored whole in one piece, by their numbers in the arrays.
CREATE FUNCTION content_inline_frames(p_owners uuid[], p_hashes bytea[])
RETURNS TABLE (number integer, inline_frame bytea)
LANGUAGE sql STABLE AS $$
    SELECT number, frame FROM generate_subscripts(p_owners, 1) number, LATERAL (
        SELECT frame FROM contents
        WHERE owner_id = p_owners[number] AND sha256 = p_hashes[number] AND base IS NULL
          AND frame IS NOT NULL AND NOT damaged OFFSET 0) content
$$;

-- Those of the caller's contents that take one frame, or two for a delta, in the order of their
-- hashes, until they come to 64 MiB.
CREATE FUNCTION content_prefetch(p_credential credential, p_hashes bytea[])
RETURNS TABLE (problem text, sha256 bytea, size bigint, frame bytea, base_frame bytea)
LANGUAGE plpgsql AS $$
DECLARE
    v_owner uuid;
    v_bytes bigint := 0;
BEGIN
    v_owner := (authenticate(p_credential)).owner_id;
    FOR sha256, size, frame, base_frame IN
        SELECT c.sha256, c.size, c.frame, c.base_frame
        FROM (SELECT DISTINCT unnest(p_hashes) ORDER BY 1) wanted (hash), LATERAL (
            SELECT c.*, (SELECT b.frame FROM contents b
                         WHERE b.owner_id = v_owner AND b.sha256 = c.base AND b.base IS NULL AND NOT b.damaged) AS base_frame
            FROM contents c WHERE c.owner_id = v_owner AND c.sha256 = hash OFFSET 0) c
        WHERE c.frame IS NOT NULL AND c.size <= piece_bytes() AND (c.base IS NULL OR c.base_frame IS NOT NULL)
          AND NOT c.damaged
    LOOP
        RETURN NEXT;
        v_bytes := v_bytes + length(frame) + coalesce(length(base_frame), 0);
        EXIT WHEN v_bytes > 64 * piece_bytes();
    END LOOP;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
    RETURN NEXT;
END $$;

-- Content that the caller may build on: their own, or a template's. Null if neither.
CREATE FUNCTION content_find(p_credential credential, p_sha256 bytea, OUT problem text,
                             OUT owner_id uuid, OUT sha256 bytea, OUT size bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate(p_credential);
    SELECT c.owner_id, c.sha256, c.size INTO owner_id, sha256, size FROM contents c
    WHERE c.owner_id = v_me.owner_id AND c.sha256 = p_sha256 AND c.charge IS NOT NULL;
    IF NOT FOUND THEN
        SELECT c.owner_id, c.sha256, c.size INTO owner_id, sha256, size FROM contents c
        WHERE c.owner_id = (SELECT vault_id FROM games WHERE id = v_me.game) AND c.sha256 = p_sha256
          AND c.refs > 0;
    END IF;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- The refusal for a request that builds on content which can't be read.
CREATE FUNCTION content_refuse(p_sha256 bytea) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM refuse_missing(ARRAY[encode(p_sha256, 'hex')]);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
