-- Listing, creating and deleting slots.

CREATE FUNCTION list_changed(p_owner uuid) RETURNS void
LANGUAGE sql AS $$ UPDATE vaults SET list_tag = random_tag() WHERE id = p_owner $$;

-- A tombstone with an open conflict still holds a save, so it counts as live.
CREATE FUNCTION is_live(p_slot slots) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT p_slot.deleted_at IS NULL OR p_slot.conflicts > 0 $$;

CREATE FUNCTION live_slot_count(p_owner uuid) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM slots s WHERE owner_id = p_owner AND is_live(s));
END $$;

-- The content that an owner's heads name, some of it more than once.
CREATE FUNCTION head_hashes(p_owner uuid) RETURNS SETOF bytea
LANGUAGE sql STABLE AS $$
    WITH heads AS NOT MATERIALIZED (
        SELECT hashes, pages FROM slots s, LATERAL (
            SELECT hashes, pages FROM versions WHERE owner_id = p_owner AND slot = s.name AND version = s.head
            OFFSET 0) head
        WHERE owner_id = p_owner)
    SELECT unnest(hashes) FROM heads
    UNION ALL
    SELECT hash FROM page_files(p_owner, (SELECT ARRAY(SELECT DISTINCT unnest(pages) FROM heads)))
$$;

-- A slot's entry in the list.
CREATE FUNCTION head_json(p_head versions, p_conflicts integer) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_head.template IS NULL
           THEN '{' || version_members(p_head, p_head.sizes, NULL) || ',"conflicts":' || p_conflicts::text || '}'
           ELSE json_join(version_json(p_head, false), '{"conflicts":' || p_conflicts::text || '}') END
$$;

-- With progress_tag, this one call tells a device whether it has anything at all to fetch.
CREATE FUNCTION slot_list_of(p_owner uuid, p_game text, p_with_deleted boolean, p_limit integer,
                             p_after text, p_known_tags text[])
RETURNS TABLE (status integer, body text, tag text, progress_tag text)
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN is_known THEN 304 ELSE 200 END, CASE WHEN is_known IS NOT TRUE THEN (
               SELECT page_of('slots', array_agg(item), array_agg(name), p_limit)
               FROM (SELECT name, (SELECT head_json(v, s.conflicts) FROM versions v
                                   WHERE owner_id = p_owner AND slot = s.name AND version = s.head) AS item
                     FROM slots s
                     WHERE owner_id = p_owner AND name > coalesce(p_after, '')
                       AND (p_with_deleted OR is_live(s))
                     ORDER BY name LIMIT p_limit + 1) page) END,
           tag, progress_tag
    FROM (SELECT to_hex(v.list_tag # g.list_tag # uuid_hash_extended(v.id, p_with_deleted::integer)) AS tag,
                 to_hex(v.progress_tag # g.progress_tag # uuid_hash_extended(v.id, coalesce(
                     (SELECT sum(timestamp_hash(changed_at::timestamp)) FROM stats WHERE player_id = v.id),
                     0))) AS progress_tag
          FROM vaults v, vaults g
          WHERE v.id = p_owner AND g.id = (SELECT vault_id FROM games WHERE id = p_game) OFFSET 0) tags,
         LATERAL (SELECT ARRAY[tag, '*'] && p_known_tags AS is_known) known
$$;

CREATE FUNCTION slot_list(p_credential credential, p_with_deleted boolean, p_limit integer,
                          p_after text, p_known_tags text[], OUT problem text, OUT status integer,
                          OUT body text, OUT tag text, OUT progress_tag text)
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
BEGIN
    v_me := authenticate(p_credential);
    SELECT l.* INTO status, body, tag, progress_tag
    FROM slot_list_of(v_me.owner_id, v_me.game, p_with_deleted, p_limit, p_after, p_known_tags) l;
    IF NOT FOUND THEN
        PERFORM refuse_token();
    END IF;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

CREATE FUNCTION slot_list_batch(p_players uuid[], p_secret_hashes bytea[], p_with_deleted boolean[],
                                p_limits integer[], p_afters text[], p_known_tags text[])
RETURNS TABLE (number integer, status integer, body text, tag text, progress_tag text)
LANGUAGE sql STABLE AS $$
    SELECT number, l.* FROM fresh_callers(p_players, p_secret_hashes), slot_list_of(
        owner_id, game, p_with_deleted[number], p_limits[number], p_afters[number],
        ARRAY[p_known_tags[number]]) l
$$;

-- Makes room for one more live slot, and returns its row, whose head the caller is about to write.
CREATE FUNCTION slot_open(p_owner uuid, p_name text) RETURNS slots
LANGUAGE plpgsql AS $$
DECLARE
    v_limit integer := (game_of(p_owner)).limits_slots;
    v_slot slots;
BEGIN
    IF live_slot_count(p_owner) >= v_limit THEN
        PERFORM refuse('too_many_slots',
                       format('A player may have %s slots. Delete one first.', v_limit));
    END IF;
    INSERT INTO slots AS s (owner_id, name, head, last_version)
    SELECT p_owner, p_name, 0, version_floor FROM vaults WHERE id = p_owner
    ON CONFLICT (owner_id, name) DO UPDATE SET written_at = now()
    RETURNING * INTO v_slot;
    RETURN v_slot;
END $$;

-- Forgets the oldest tombstones past the game's limit, with all their history.
CREATE FUNCTION tombstones_bound(p_owner uuid) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_slot slots;
BEGIN
    FOR v_slot IN SELECT * FROM slots s WHERE owner_id = p_owner AND NOT is_live(s)
                  ORDER BY deleted_at DESC OFFSET (game_of(p_owner)).limits_tombstones LOOP
        PERFORM versions_remove(p_owner, v_slot.name, ARRAY(
            SELECT version FROM versions WHERE owner_id = p_owner AND slot = v_slot.name));
        DELETE FROM retired_revs WHERE owner_id = p_owner AND slot = v_slot.name;
        DELETE FROM slots WHERE owner_id = p_owner AND name = v_slot.name;
        UPDATE vaults SET version_floor = greatest(version_floor, v_slot.last_version)
        WHERE id = p_owner;
    END LOOP;
END $$;

-- Makes a tombstone the head. It costs no quota, because a delete must always work.
CREATE FUNCTION tombstone_write(p_me caller, p_head versions, p_is_death boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_number integer;
BEGIN
    PERFORM links_protect(p_head, NULL) WHERE p_head.shared IS NOT NULL;
    PERFORM version_shield(p_head);
    UPDATE slots SET head = last_version + 1, last_version = last_version + 1, previous = p_head.version,
                     deleted_at = now(), needs_expiry = true
    WHERE owner_id = p_head.owner_id AND name = p_head.slot RETURNING head INTO v_number;
    INSERT INTO versions (owner_id, slot, version, rev, parent, saved_at, session_id, device, format,
                          meta, paths, hashes, sizes, deleted, permadeath, pinned, conflict, side,
                          playthrough, row_bytes)
    VALUES (p_head.owner_id, p_head.slot, v_number, new_rev(v_number), p_head.rev, now(), p_me.session_id,
            p_me.device, 0, '{}', '{}', '{}', '{}', true, p_is_death, false, false, false,
            playthrough_of(p_head), 0);
END $$;

-- A delete that names its base. With p_may_end_run, a base in the head's run makes it that run's death.
CREATE FUNCTION head_delete(p_me caller, p_name text, p_expected precondition, p_purge boolean,
                            p_may_end_run boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_slot slots;
    v_head versions := version_lookup(p_me.owner_id, p_name, NULL);
    v_is_named boolean;
BEGIN
    SELECT * INTO v_slot FROM slots WHERE owner_id = p_me.owner_id AND name = p_name;
    p_expected.bases := bases_renamed(v_slot, p_expected.bases);
    -- A tombstone also answers to the version that it deleted, so that a repeat succeeds.
    v_is_named := is_named(v_head, p_expected.bases) OR coalesce(v_head.deleted AND
        ARRAY[v_head.parent, split_part(v_head.parent, '-', 1)] && p_expected.bases, false);
    IF v_slot.name IS NULL OR NOT (is_live(v_slot) OR p_purge OR v_is_named) THEN
        PERFORM refuse_no_slot(p_name);
    END IF;

    IF p_may_end_run AND v_head.permadeath AND NOT v_head.deleted AND (
           is_current(v_head, p_expected) OR playthrough_of(v_head) IN (
               SELECT playthrough_at(p_me.owner_id, p_name, base) FROM unnest(p_expected.bases) base)) THEN
        PERFORM run_end(p_me, p_name, playthrough_of(v_head), p_expected.resolves);
    ELSIF v_is_named OR '{head,*}' && p_expected.bases THEN
        PERFORM conflicts_close(v_slot, p_expected.resolves);
        PERFORM conflicts_refuse_open(v_slot);
        PERFORM tombstone_write(p_me, v_head, false) WHERE NOT v_head.deleted;
    ELSE
        PERFORM refuse_if_over(p_me.owner_id, p_name, NULL, p_expected.bases[1]);
        PERFORM refuse_stale(v_head, p_expected);
    END IF;

    IF p_purge THEN
        PERFORM versions_remove(p_me.owner_id, p_name, ARRAY(
            SELECT version FROM versions WHERE owner_id = p_me.owner_id AND slot = p_name AND NOT conflict
            AND version <> (SELECT head FROM slots WHERE owner_id = p_me.owner_id AND name = p_name)));
        UPDATE retired_revs SET is_purged = true
        WHERE owner_id = p_me.owner_id AND slot = p_name AND NOT is_purged;
    END IF;
END $$;

-- p_ends is the run that died, 'base' for the base's, 'none', or null to judge by the head.
-- The reply's tag is the rev of
-- the head, if that is a tombstone.
CREATE FUNCTION slot_delete(p_credential credential, p_key text, p_slot text,
                            p_expected precondition, p_purge boolean, p_ends text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_write keyed_write;
    v_reply reply;
BEGIN
    v_me := authenticate_writer(p_credential);
    PERFORM audit_detail(json_strip_nulls(
        json_build_object('base', p_expected.bases[1], 'purge', p_purge, 'ends', p_ends)))
    WHERE v_me.is_operator;
    v_write := keyed_begin(v_me, p_key, concat(ROW('delete', p_slot, p_expected, p_purge), p_ends));
    IF v_write.is_repeat THEN
        RETURN v_write.first_reply;
    END IF;
    IF p_ends = 'base' THEN
        PERFORM run_end_at(v_me, p_slot, p_expected);
    ELSIF p_ends <> 'none' THEN
        PERFORM run_end(v_me, p_slot, p_ends, p_expected.resolves);
    ELSE
        PERFORM head_delete(v_me, p_slot, p_expected, p_purge, p_ends IS NULL);
    END IF;
    v_reply := answer(204, NULL, (SELECT rev FROM version_lookup(v_me.owner_id, p_slot, NULL) WHERE deleted));
    PERFORM tombstones_bound(v_me.owner_id);
    PERFORM list_changed(v_me.owner_id);
    RETURN keyed_end(v_write, v_reply);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, p_slot, SQLERRM);
END $$;
