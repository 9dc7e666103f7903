-- The one write path: a PUT, a manifest, a restore, a copy and a template all come through here.
-- p_sizes and p_frames are the content that came with the write; see content_adopt().

CREATE FUNCTION refuse_large_file(p_limit bigint) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('too_large', format('A file may be up to %s bytes in this game.', p_limit))
$$;

CREATE FUNCTION refuse_run_copy() RETURNS void
LANGUAGE sql AS $$ SELECT refuse('permadeath', 'A permadeath slot can''t be restored or copied.') $$;

CREATE FUNCTION brings_files(p_draft draft) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT p_draft.from_version IS NULL AND p_draft.template IS NULL $$;

-- The version that `from` names. From a tombstone, that is what it deleted.
CREATE FUNCTION source_find(p_me caller, p_draft draft, p_head versions) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_slot text := coalesce(p_draft.from_slot, p_draft.slot);
    v_source versions := version_lookup(p_me.owner_id, v_slot, p_draft.from_version);
BEGIN
    v_source := version_find(p_me, v_slot, CASE WHEN v_source.deleted THEN v_source.parent
                                                ELSE p_draft.from_version END);
    -- Within a run, `from` only chooses between the head and the open conflicts. Under another id,
    -- a copy would outlive the death.
    IF NOT p_me.is_operator AND (
           (v_source.permadeath OR p_head.permadeath AND NOT p_head.deleted)
           AND NOT (v_slot = p_draft.slot AND (v_source.conflict OR v_source.rev = p_head.rev))
           OR v_source.permadeath AND p_draft.playthrough <> playthrough_of(v_source)) THEN
        PERFORM refuse_run_copy();
    ELSIF v_source.ended_at IS NOT NULL AND p_draft.playthrough IS NULL THEN
        PERFORM refuse('version_gone', 'That run has ended. Revive it instead.', '{"ended":true}');
    END IF;
    RETURN v_source;
END $$;

-- The version that a draft describes, not yet numbered or placed. Its playthrough and permadeath are
-- only what the draft and its source say.
CREATE FUNCTION version_draft(p_me caller, p_draft draft, p_head versions, p_sizes bigint[])
RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_source versions;
BEGIN
    IF p_draft.from_version IS NOT NULL THEN
        v_source := source_find(p_me, p_draft, p_head);
    ELSIF p_draft.template IS NOT NULL THEN
        v_source := template_instance(p_me.owner_id, p_draft.template);
    END IF;
    RETURN ROW(
        p_me.owner_id, p_draft.slot, NULL, NULL, p_head.rev, now(), p_me.session_id, p_me.device,
        coalesce(p_draft.label, v_source.label),
        coalesce(p_draft.format, v_source.format, 0),
        coalesce(p_draft.build, v_source.build),
        coalesce(p_draft.playtime, v_source.playtime),
        coalesce(p_draft.progress, v_source.progress),
        coalesce(p_draft.played_at::timestamptz, v_source.played_at),
        coalesce(p_draft.meta::json, v_source.meta, '{}'),
        coalesce(p_draft.paths, v_source.paths),
        coalesce(p_draft.hashes, v_source.hashes),
        coalesce(v_source.sizes, p_sizes),
        coalesce(p_draft.shared, v_source.shared),
        v_source.template,
        NULL, NULL, false, -- origin, former_rev, deleted
        coalesce(p_draft.permadeath, v_source.permadeath, false),
        false, false, false, NULL, NULL, 0,
        coalesce(p_draft.playthrough, CASE WHEN (v_source.owner_id, v_source.slot) = (p_me.owner_id, p_draft.slot)
                                           THEN playthrough_of(v_source) END),
        coalesce(now() - p_draft.age_ms * interval '1 millisecond', v_source.played_at_by_age),
        NULL, -- ended_at
        coalesce(p_draft.attributes, v_source.attributes),
        coalesce(p_draft.modified_us, v_source.modified_us),
        coalesce(p_draft.empty_folders, v_source.empty_folders),
        v_source.pages, v_source.file_count, v_source.total_bytes, v_source.files_hash)::versions;
END $$;

-- Whether a write would only repeat a stored version. Two runs are never the same, since each has
-- its own death.
CREATE FUNCTION holds_the_same(p_stored versions, p_next versions) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT p_stored.deleted
       AND (files_hash_of(p_stored), nullif(p_stored.empty_folders, '[]'), p_stored.template, p_stored.label,
            p_stored.format, p_stored.build, p_stored.playtime, p_stored.progress, p_stored.meta::jsonb)
           IS NOT DISTINCT FROM
           (files_hash_of(p_next), nullif(p_next.empty_folders, '[]'), p_next.template, p_next.label,
            p_next.format, p_next.build, p_next.playtime, p_next.progress, p_next.meta::jsonb)
       -- A write may state the time that it was shown.
       AND (p_next.played_at IS NOT DISTINCT FROM p_stored.played_at OR p_next.played_at
            = date_trunc('milliseconds', coalesce(p_stored.played_at, p_stored.played_at_by_age))) IS TRUE
       AND ((p_stored.permadeath OR p_next.permadeath)
            AND p_next.playthrough <> playthrough_of(p_stored)) IS NOT TRUE;
END $$;

-- Numbers a version and stores it, with its content, within the game's limits.
CREATE FUNCTION version_store(p_next versions, p_hashes bytea[], p_sizes bigint[], p_frames bytea[],
                              p_settles_conflict boolean) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    c_max_unpaged_files CONSTANT integer := 64;
    v_file_count integer := coalesce(p_next.file_count, cardinality(p_next.paths));
    v_sizes bigint[];
    v_named bytea[];
    v_page_bytes bigint := 0;
    v_content_bytes bigint;
    v_unthinned integer;
    v_is_within_limits boolean;
    v_uncounted_day date;
BEGIN
    IF array_position(p_next.sizes, NULL) IS NOT NULL THEN
        p_next.sizes := content_sizes(p_next.owner_id, p_next.hashes, p_next.sizes);
    END IF;
    v_sizes := p_next.sizes;
    IF cardinality(p_next.paths) > c_max_unpaged_files AND p_next.shared IS NULL THEN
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
    UPDATE slots
    SET last_version = last_version + 1, unthinned = unthinned + 1, written_at = now(),
        needs_packing = true,
        head = CASE WHEN p_next.side THEN head ELSE last_version + 1 END,
        previous = CASE WHEN p_next.side OR deleted_at IS NOT NULL THEN previous ELSE head END,
        deleted_at = CASE WHEN p_next.side THEN deleted_at END,
        needs_expiry = p_next.side AND deleted_at IS NOT NULL
    WHERE owner_id = p_next.owner_id AND name = p_next.slot
    RETURNING last_version, unthinned INTO p_next.version, v_unthinned;
    p_next.rev := new_rev(p_next.version);
    p_next.row_bytes := pg_column_size(p_next);
    -- VALUES (p_next.*) would prepare an expression for each column, which costs half as much again.
    INSERT INTO versions SELECT * FROM unnest(ARRAY[p_next]);

    UPDATE vaults v
    SET used_bytes = used_bytes + v_content_bytes + v_page_bytes + p_next.row_bytes, saves = saves + 1,
        uncounted_saves = uncounted_saves + 1, list_tag = random_tag()
    WHERE id = p_next.owner_id
    RETURNING (SELECT v.used_bytes <= limits_stored_bytes AND v_file_count <= limits_files
                      AND limits_file_bytes >= ALL (v_sizes) FROM games WHERE id = v.game),
              uncounted_day
    INTO v_is_within_limits, v_uncounted_day;
    IF v_uncounted_day <> now()::date THEN
        PERFORM saves_begin_day(p_next.owner_id);
    END IF;

    -- A merge can leave a player over the quota, with conflicts that must still be settled.
    IF v_is_within_limits IS NOT TRUE THEN
        PERFORM limits_enforce(p_next, v_file_count, v_sizes, p_settles_conflict AND v_content_bytes = 0);
    END IF;
    -- Thinning in batches spreads its cost over many writes.
    IF v_unthinned >= 32 THEN
        PERFORM history_thin(p_next.owner_id, p_next.slot);
    END IF;
    RETURN p_next;
END $$;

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

-- Looks after a live head that p_next is about to replace.
CREATE FUNCTION head_replace(p_draft draft, p_expected precondition, p_head versions, p_next versions,
                             p_settles_conflict boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_is_other boolean := p_next.playthrough <> playthrough_of(p_head);
    v_is_current boolean := is_current(p_head, p_expected);
    -- A wildcard base doesn't show that the writer ever saw the head.
    v_was_seen boolean := is_named(p_head, p_expected.bases);
BEGIN
    PERFORM links_protect(p_head, p_next) WHERE p_head.shared IS NOT NULL;
    -- In history a run is hidden from its player, so it goes there only by their choice.
    IF v_is_other AND p_head.permadeath AND NOT v_was_seen
       AND NOT (v_is_current AND p_draft.playthrough IS NULL) THEN
        UPDATE versions SET conflict = true
        WHERE owner_id = p_head.owner_id AND slot = p_head.slot AND version = p_head.version;
    END IF;
    PERFORM version_shield(p_head)
    WHERE v_is_other OR p_settles_conflict OR NOT brings_files(p_draft) OR p_next.format <> p_head.format
       OR p_next.build IS DISTINCT FROM p_head.build
       OR NOT v_was_seen AND ((p_head.session_id = p_next.session_id) IS NOT TRUE
                              OR p_draft.on_conflict IN ('playtime', 'progress') AND NOT v_is_current);
END $$;

-- Everything but a slot's first save and its plain next one: restores, links, stale bases and conflicts.
CREATE FUNCTION write_general(p_me caller, p_draft draft, p_expected precondition, p_head versions,
                              p_next versions, p_sizes bigint[], p_frames bytea[]) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_slot slots;
    v_is_current boolean;
    v_base versions;
    v_since versions;
    v_model versions; -- whose attributes a write without any keeps
    v_place text;
    v_settles boolean := false;
    v_files_hash bytea;
    v_twin versions;
BEGIN
    SELECT * INTO v_slot FROM slots WHERE owner_id = p_next.owner_id AND name = p_next.slot;
    IF FOUND THEN
        p_expected.bases := bases_renamed(v_slot, p_expected.bases);
    END IF;
    PERFORM refuse_if_over(p_next.owner_id, p_next.slot, p_draft.playthrough, p_expected.bases[1]);
    v_is_current := is_current(p_head, p_expected);
    IF v_is_current THEN
        v_base := p_head;
    ELSIF p_expected.bases IS NOT NULL THEN
        v_base := version_lookup(p_next.owner_id, p_next.slot, p_expected.bases[1]);
    END IF;
    v_model := coalesce(v_base, p_head);
    IF p_draft.since IS NOT NULL THEN
        v_since := version_find(p_me, p_next.slot, p_draft.since);
        p_next := files_changed(p_next, v_since, p_draft.removed);
        v_model := CASE WHEN v_model.empty_folders IS NULL THEN v_since ELSE v_model END;
        -- The files that it doesn't name must be sound too.
        PERFORM content_sizes(id, ARRAY(SELECT unnest(p_next.hashes) EXCEPT SELECT unnest(p_draft.hashes)), NULL)
        FROM vaults WHERE id = p_next.owner_id AND had_damage;
    END IF;
    IF brings_files(p_draft) AND p_draft.empty_folders IS NULL
       AND (v_model.empty_folders IS NOT NULL OR v_model.deleted OR p_expected.resolves IS NOT NULL) THEN
        p_next := attributes_inherit(p_next, v_model);
    END IF;
    IF p_draft.shared IS NOT NULL THEN
        p_next.template := links_check(p_next, v_base, p_head);
    END IF;
    IF holds_the_same(p_head, p_next) AND coalesce(p_draft.permadeath = p_head.permadeath, true) THEN
        PERFORM content_confirm(p_next.owner_id, p_draft.hashes, p_sizes, p_frames);
        PERFORM conflicts_close(v_slot, p_expected.resolves);
        RETURN answer(200, written_json(p_head), p_head.rev);
    END IF;

    v_place := write_place(p_draft, p_expected, p_head, v_base, p_next);
    IF v_place = 'conflict' THEN
        -- A repeated request must not open a second conflict.
        v_files_hash := files_hash_of(p_next);
        SELECT * INTO v_twin FROM versions v
        WHERE owner_id = p_next.owner_id AND slot = p_next.slot
          AND CASE WHEN conflict AND files_hash_of(v) = v_files_hash THEN holds_the_same(v, p_next) END;
        IF FOUND THEN
            PERFORM content_confirm(p_next.owner_id, p_draft.hashes, p_sizes, p_frames);
            RETURN answer(202, json_join(written_json(v_twin), head_member(p_head)), v_twin.rev);
        END IF;
    END IF;

    IF v_slot.head IS NULL OR NOT is_live(v_slot) THEN
        v_slot := slot_open(p_next.owner_id, p_next.slot);
    END IF;
    IF p_draft.playthrough IS NULL THEN
        p_next.playthrough := playthrough_infer(p_expected, p_next, v_base,
                                                CASE WHEN v_place = 'head' THEN p_head END);
    END IF;
    p_next.permadeath := coalesce(
        (SELECT permadeath FROM playthrough_saves(p_next.owner_id, p_next.slot, p_next.playthrough) LIMIT 1),
        p_next.permadeath);
    IF v_place <> 'head' OR NOT v_is_current AND (p_expected.bases IS NOT NULL OR NOT p_head.deleted) THEN
        p_next := branch_link(p_next, v_base, p_expected.bases[1], v_place);
    END IF;
    IF v_place = 'head' THEN
        IF p_draft.permadeath <> p_next.permadeath THEN
            PERFORM refuse('permadeath_fixed', format('This playthrough of slot "%s" began with '
                'permadeath=%s, which can''t change. Start another.', p_next.slot, p_next.permadeath::text));
        END IF;
        v_settles := coalesce(conflicts_close(v_slot, p_expected.resolves), false);
        PERFORM head_replace(p_draft, p_expected, p_head, p_next, v_settles) WHERE NOT p_head.deleted;
    ELSIF p_head.permadeath AND NOT p_me.is_operator AND p_draft.from_version IS NOT NULL
          AND is_named(p_head, ARRAY[replace(p_draft.from_version, 'head', p_head.rev)]) THEN
        PERFORM refuse_run_copy(); -- beside the head, it would be a checkpoint to go back to
    END IF;

    p_next := version_store(p_next, p_draft.hashes, p_sizes, p_frames, v_settles);
    IF conflicts_recount(p_next.owner_id, p_next.slot) > greatest(v_slot.conflicts, 100) THEN
        PERFORM refuse('too_many_conflicts', 'A slot may have 100 open conflicts. Settle some first.');
    END IF;
    IF v_place <> 'head' THEN
        RETURN answer(202, json_join(written_json(p_next), head_member(p_head)), p_next.rev);
    END IF;
    RETURN answer(CASE WHEN p_draft.is_put AND NOT p_head.deleted THEN 200 ELSE 201 END,
                  written_json(p_next), p_next.rev);
END $$;

CREATE FUNCTION write_apply(p_me caller, p_draft draft, p_expected precondition, p_sizes bigint[],
                            p_frames bytea[]) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_head versions := version_lookup(p_me.owner_id, p_draft.slot, NULL);
    v_next versions := version_draft(p_me, p_draft, v_head, p_sizes);
    v_status integer;
BEGIN
    -- Nearly every write is a slot's first, or new content on top of the head, which no other rule touches.
    IF p_draft.hashes IS NULL
       OR num_nonnulls(v_head.shared, v_head.pages, p_draft.shared, p_draft.since, p_expected.resolves) > 0 THEN
        NULL;
    ELSIF (v_head.rev = ANY (p_expected.bases)
           OR p_draft.on_conflict = 'overwrite' AND p_expected.bases IS NULL AND NOT p_expected.is_strict
              AND v_head.session_id = p_me.session_id)
          AND NOT v_head.deleted AND v_head.hashes <> p_draft.hashes
          AND v_head.format = v_next.format AND v_head.build IS NOT DISTINCT FROM v_next.build
          AND coalesce(p_draft.permadeath = v_head.permadeath, true)
          AND coalesce(p_draft.playthrough = playthrough_of(v_head), true)
          AND (v_head.empty_folders IS NULL OR p_draft.empty_folders IS NOT NULL) THEN
        v_next.playthrough := playthrough_of(v_head);
        v_next.permadeath := v_head.permadeath;
        v_status := CASE WHEN p_draft.is_put THEN 200 ELSE 201 END;
    ELSIF v_head.rev IS NULL AND p_expected.bases IS NULL
          AND has_ended(p_me.owner_id, p_draft.slot, p_draft.playthrough) IS NOT TRUE THEN
        PERFORM slot_open(p_me.owner_id, p_draft.slot);
        v_next.playthrough := coalesce(p_draft.playthrough, new_playthrough());
        v_status := 201;
    END IF;
    IF v_status IS NULL THEN
        RETURN write_general(p_me, p_draft, p_expected, v_head, v_next, p_sizes, p_frames);
    END IF;
    v_next := version_store(v_next, p_draft.hashes, p_sizes, p_frames, false);
    RETURN answer(v_status, written_json(v_next), v_next.rev);
END $$;

-- Spelling, spacing and key order in `meta` don't make it another request, nor do its age and
-- its files' times. Stored keys hold this text's hash, so it must stay the same for the requests
-- that it already covers.
CREATE FUNCTION write_request(p_draft draft, p_expected precondition, p_updates updates)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN concat(
        ROW(ROW(p_draft.slot, p_draft.is_put, p_draft.on_conflict, p_draft.permadeath,
                p_draft.allow_downgrade, p_draft.label, p_draft.format, p_draft.build, p_draft.playtime,
                p_draft.progress, p_draft.played_at, p_draft.meta::jsonb, p_draft.from_slot,
                p_draft.from_version, p_draft.template, p_draft.paths, p_draft.hashes, p_draft.shared),
            p_expected, updates_plain(p_updates)),
        p_draft.playthrough, p_draft.attributes, p_draft.empty_folders, '/' || p_draft.since, p_draft.removed);
END $$;

CREATE FUNCTION slot_write(p_credential credential, p_key text, p_draft draft,
                           p_expected precondition, p_sizes bigint[], p_frames bytea[],
                           p_updates updates) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_write keyed_write;
    v_reply reply;
BEGIN
    v_me := authenticate_writer(p_credential);
    p_draft.age_ms := p_draft.age_ms + p_credential.age_ms;
    IF v_me.is_operator AND (NOT brings_files(p_draft) OR p_expected.resolves IS NOT NULL) THEN
        PERFORM audit_detail(json_strip_nulls(json_build_object(
            'from_slot', p_draft.from_slot, 'from', p_draft.from_version, 'template', p_draft.template,
            'resolves', p_expected.resolves)));
    END IF;
    IF p_key IS NULL AND num_nulls(p_updates) = 1 THEN
        v_reply := write_apply(v_me, p_draft, p_expected, p_sizes, p_frames);
        RETURN files_fill(v_reply, v_me, p_draft.slot, p_draft.since);
    END IF;
    v_write := keyed_begin(v_me, p_key, write_request(p_draft, p_expected, p_updates));
    IF v_write.is_repeat THEN
        RETURN files_fill(v_write.first_reply, v_me, p_draft.slot, p_draft.since);
    END IF;
    v_reply := write_apply(v_me, p_draft, p_expected, p_sizes, p_frames);
    IF num_nulls(p_updates) = 0 THEN
        -- This reply must outlast its version, or a repeat could count the updates again.
        v_reply := files_fill(v_reply, v_me, p_draft.slot, p_draft.since);
        v_reply.body := json_join(
            v_reply.body, '{"updates":' || progress_apply(v_me, p_updates, '/updates') || '}');
    END IF;
    RETURN files_fill(keyed_end(v_write, v_reply), v_me, p_draft.slot, p_draft.since);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, p_draft.slot, SQLERRM);
END $$;
