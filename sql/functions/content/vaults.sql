-- All of one owner's content, a step at a time: erasing it, or moving it to another owner.

-- Returns whether none is left. Pieces go last, so that a reader finds content gone and never damaged.
CREATE FUNCTION contents_erase(p_owner uuid) RETURNS boolean
LANGUAGE sql AS $$
    SELECT CASE WHEN rows_erase('contents', 'length(frame) / 1024', p_owner)
                THEN rows_erase('pieces', 'length(frame) / 1024', p_owner) ELSE false END
$$;

-- Of two copies of some content, the sound one is kept, and otherwise a whole one wins over a delta. If
-- a sound delta replaces a damaged base, the deltas against that stay as damaged as they were.
CREATE FUNCTION is_better_copy(p_ours contents, p_theirs contents) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Their base may have moved already.
    IF NOT EXISTS (SELECT FROM contents WHERE owner_id = p_theirs.owner_id AND sha256 = p_theirs.base) THEN
        p_theirs.owner_id := p_ours.owner_id;
    END IF;
    RETURN (is_damaged(p_ours), p_ours.base IS NOT NULL) <= (is_damaged(p_theirs), p_theirs.base IS NOT NULL);
END $$;

-- Both owners have this content. The better copy becomes p_ours's owner's, with the counts of both.
-- `unneeded_base` is that of the other copy, whose hold the caller takes away.
CREATE FUNCTION content_unite(p_theirs contents, p_ours contents, OUT added_bytes bigint,
                              OUT keeps_ours boolean, OUT unneeded_base bytea)
LANGUAGE plpgsql AS $$
DECLARE
    v_dropped uuid;
BEGIN
    keeps_ours := p_ours.charge IS NOT NULL AND is_better_copy(p_ours, p_theirs);
    v_dropped := CASE WHEN keeps_ours THEN p_theirs.owner_id ELSE p_ours.owner_id END;
    DELETE FROM contents WHERE owner_id = v_dropped AND sha256 = p_ours.sha256 RETURNING base INTO unneeded_base;
    DELETE FROM pieces WHERE owner_id = v_dropped AND sha256 = p_ours.sha256;
    UPDATE pieces SET owner_id = p_ours.owner_id WHERE owner_id = p_theirs.owner_id AND sha256 = p_ours.sha256;
    UPDATE contents
    SET owner_id = p_ours.owner_id, refs = p_ours.refs + p_theirs.refs, holds = p_ours.holds + p_theirs.holds
    WHERE owner_id = CASE WHEN keeps_ours THEN p_ours.owner_id ELSE p_theirs.owner_id END AND sha256 = p_ours.sha256
    RETURNING CASE WHEN refs > 0 THEN charge ELSE 0 END - CASE WHEN p_ours.refs > 0 THEN p_ours.charge ELSE 0 END
    INTO added_bytes;
END $$;

-- Moves content with its counts. `added_bytes` is for the caller to add to p_to's count.
CREATE FUNCTION contents_move(p_from uuid, p_to uuid, OUT added_bytes bigint, OUT is_last boolean)
LANGUAGE plpgsql AS $$
DECLARE
    -- A frame isn't rewritten when its row moves, so bytes cost only if the copy is dropped.
    v_step record := step_rows('contents', 'size / 16384', p_from);
    v_long bytea[];
    v_pair record;
    v_united record;
    v_their_bases bytea[];
    v_our_bases bytea[];
BEGIN
    is_last := v_step.is_last;
    PERFORM cold_merge(p_from, p_to);
    WITH moved AS (
        UPDATE contents c SET owner_id = p_to
        WHERE ctid = ANY (v_step.tids) AND (SELECT true FROM contents WHERE owner_id = p_to AND sha256 = c.sha256) IS NULL
        RETURNING sha256, size, charge, refs)
    SELECT coalesce(sum(charge) FILTER (WHERE refs > 0), 0), array_agg(sha256) FILTER (WHERE size > piece_bytes())
    INTO added_bytes, v_long FROM moved;
    UPDATE pieces SET owner_id = p_to WHERE owner_id = p_from AND sha256 = ANY (v_long);

    FOR v_pair IN SELECT c AS theirs, (SELECT o FROM contents o WHERE owner_id = p_to AND sha256 = c.sha256) AS ours
                  FROM contents c WHERE ctid = ANY (v_step.tids) LOOP
        v_united := content_unite(v_pair.theirs, v_pair.ours);
        added_bytes := added_bytes + v_united.added_bytes;
        IF v_united.keeps_ours THEN
            v_their_bases := array_append(v_their_bases, v_united.unneeded_base);
        ELSE
            v_our_bases := array_append(v_our_bases, v_united.unneeded_base);
        END IF;
    END LOOP;
    -- The hold on one of p_from's bases is wherever that base is by now.
    PERFORM content_unhold(owner, array_agg(hash)) FROM (
        SELECT coalesce((SELECT owner_id FROM contents WHERE owner_id = p_from AND sha256 = hash), p_to), hash
        FROM unnest(v_their_bases) hash
        UNION ALL SELECT p_to, unnest(v_our_bases)) holds (owner, hash)
    WHERE hash IS NOT NULL GROUP BY owner;
END $$;
