-- The one write path: a PUT, a manifest, a restore, a copy and a template all come through here.
-- Those that no rule here touches take the short way in plain_writes.sql.
-- p_sizes and p_frames are the content that came with the write; see content_adopt().

CREATE FUNCTION refuse_run_copy() RETURNS void
LANGUAGE sql AS $$ SELECT refuse('permadeath', 'A permadeath slot can''t be restored or copied.') $$;

CREATE FUNCTION brings_files(p_draft draft) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT p_draft.from_version IS NULL AND p_draft.template IS NULL $$;

-- A copy of such a version would not load.
CREATE FUNCTION refuse_if_damaged(p_source versions) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF may_have_damage(p_source.owner_id) THEN
        PERFORM refuse('content_damaged', format('The file "%s" in version %s of "%s" is damaged, so that version '
            'can''t be copied. Sending the file again repairs it.', path, p_source.rev, p_source.slot))
        FROM version_files(p_source) f
        WHERE (SELECT is_damaged(c) FROM contents c WHERE owner_id = p_source.owner_id AND sha256 = f.hash);
    END IF;
END $$;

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
    PERFORM refuse_if_damaged(v_source);
    RETURN v_source;
END $$;

-- The version that a draft describes, not yet numbered or placed. What it leaves out is p_source's.
CREATE FUNCTION version_of(p_me caller, p_draft draft, p_source versions, p_sizes bigint[], p_parent text,
                           p_playthrough text, p_permadeath boolean) RETURNS versions
LANGUAGE sql STABLE AS $$
    SELECT ROW(
        p_me.owner_id, p_draft.slot, NULL, NULL, p_parent, now(), p_me.session_id, p_me.device,
        coalesce(p_draft.label, p_source.label),
        coalesce(p_draft.format, p_source.format, 0),
        coalesce(p_draft.build, p_source.build),
        coalesce(p_draft.playtime, p_source.playtime),
        coalesce(p_draft.progress, p_source.progress),
        coalesce(p_draft.played_at::timestamptz, p_source.played_at),
        coalesce(p_draft.meta::json, p_source.meta, '{}'),
        coalesce(p_draft.paths, p_source.paths),
        coalesce(p_draft.hashes, p_source.hashes),
        coalesce(p_source.sizes, p_sizes),
        coalesce(p_draft.shared, p_source.shared),
        p_source.template,
        NULL, NULL, false, -- origin, former_rev, deleted
        coalesce(p_draft.permadeath, p_permadeath, false),
        false, false, false, NULL, NULL, 0,
        coalesce(p_draft.playthrough, p_playthrough),
        coalesce(now() - p_draft.age_ms * interval '1 millisecond', p_source.played_at_by_age),
        NULL, -- ended_at
        coalesce(p_draft.attributes, p_source.attributes),
        coalesce(p_draft.modified_us, p_source.modified_us),
        coalesce(p_draft.empty_folders, p_source.empty_folders),
        p_source.pages, p_source.file_count, p_source.total_bytes, p_source.files_hash)::versions
$$;

-- The same, having found its source. Its playthrough and permadeath are only what those two say.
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
    RETURN version_of(p_me, p_draft, v_source, p_sizes, p_head.rev,
                      CASE WHEN (v_source.owner_id, v_source.slot) = (p_me.owner_id, p_draft.slot)
                           THEN playthrough_of(v_source) END, v_source.permadeath);
END $$;

-- Fills in what a draft leaves to other versions: the files that it doesn't list, their attributes,
-- and the template that its links are to. For p_side see side_continued().
CREATE FUNCTION files_complete(p_me caller, p_draft draft, p_expected precondition, p_head versions,
                               p_base versions, p_side versions, p_next versions) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_since versions;
    -- Whose attributes a write without any keeps.
    v_model versions := CASE WHEN p_side.empty_folders IS NOT NULL THEN p_side ELSE coalesce(p_base, p_head) END;
BEGIN
    IF p_draft.since IS NOT NULL THEN
        v_since := version_find(p_me, p_next.slot, p_draft.since);
        p_next := files_changed(p_next, v_since, p_draft.removed);
        v_model := CASE WHEN v_model.empty_folders IS NULL THEN v_since ELSE v_model END;
        -- The files that it doesn't name must be sound too.
        PERFORM content_sizes(p_next.owner_id,
                              ARRAY(SELECT unnest(p_next.hashes) EXCEPT SELECT unnest(p_draft.hashes)), NULL)
        WHERE may_have_damage(p_next.owner_id);
    END IF;
    IF brings_files(p_draft) AND p_draft.empty_folders IS NULL
       AND (v_model.empty_folders IS NOT NULL OR v_model.deleted OR p_expected.resolves IS NOT NULL) THEN
        p_next := attributes_inherit(p_next, v_model);
    END IF;
    IF p_draft.shared IS NOT NULL THEN
        p_next.template := links_check(p_next, p_base, p_head);
    END IF;
    RETURN p_next;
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

-- The open conflict that p_next would repeat, or null.
CREATE FUNCTION conflict_holding(p_next versions) RETURNS versions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_files_hash bytea := files_hash_of(p_next);
BEGIN
    RETURN (SELECT v FROM versions v WHERE owner_id = p_next.owner_id AND slot = p_next.slot
            AND CASE WHEN conflict AND files_hash_of(v) = v_files_hash THEN holds_the_same(v, p_next) END LIMIT 1);
END $$;

-- Gives p_next its playthrough, that playthrough's permadeath, and its parent. For p_place see write_place().
CREATE FUNCTION version_link(p_draft draft, p_expected precondition, p_head versions, p_base versions,
                             p_next versions, p_place text) RETURNS versions
LANGUAGE plpgsql AS $$
BEGIN
    IF p_draft.playthrough IS NULL THEN
        p_next.playthrough := playthrough_infer(p_expected, p_next, p_base,
                                                CASE WHEN p_place = 'head' THEN p_head END);
    END IF;
    p_next.permadeath := coalesce(
        (SELECT permadeath FROM playthrough_saves(p_next.owner_id, p_next.slot, p_next.playthrough) LIMIT 1),
        p_next.permadeath);
    IF p_place <> 'head'
       OR NOT is_current(p_head, p_expected) AND (p_expected.bases IS NOT NULL OR NOT p_head.deleted) THEN
        p_next := branch_link(p_next, p_base, p_expected.bases[1], p_place);
    END IF;
    RETURN p_next;
END $$;

-- Refuses to change a playthrough's permadeath, or to copy a run's head to beside it, where it would
-- be a checkpoint to go back to.
CREATE FUNCTION permadeath_enforce(p_me caller, p_draft draft, p_head versions, p_next versions) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT p_next.side AND p_draft.permadeath <> p_next.permadeath THEN
        PERFORM refuse('permadeath_fixed', format('This playthrough of slot "%s" began with '
            'permadeath=%s, which can''t change. Start another.', p_next.slot, p_next.permadeath::text));
    ELSIF p_next.side AND p_head.permadeath AND NOT p_me.is_operator AND p_draft.from_version IS NOT NULL
          AND is_named(p_head, ARRAY[replace(p_draft.from_version, 'head', p_head.rev)]) THEN
        PERFORM refuse_run_copy();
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

-- The reply to a write that became the head.
CREATE FUNCTION head_reply(p_next versions, p_is_put boolean, p_replaced_a_save boolean) RETURNS reply
LANGUAGE sql STABLE AS $$
    SELECT answer(CASE WHEN p_is_put AND p_replaced_a_save THEN 200 ELSE 201 END, written_json(p_next), p_next.rev)
$$;

-- The reply to a write that went beside the head.
CREATE FUNCTION side_reply(p_side versions, p_head versions) RETURNS reply
LANGUAGE sql STABLE AS $$ SELECT answer(202, json_join(written_json(p_side), head_member(p_head)), p_side.rev) $$;

-- Every rule of a write, in order.
CREATE FUNCTION write_general(p_me caller, p_draft draft, p_expected precondition, p_sizes bigint[],
                              p_frames bytea[]) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_slot slots := (SELECT s FROM slots s WHERE owner_id = p_me.owner_id AND name = p_draft.slot);
    v_head versions := version_lookup(p_me.owner_id, p_draft.slot, NULL);
    v_next versions := version_draft(p_me, p_draft, v_head, p_sizes);
    v_base versions;
    v_side versions;
    v_place text;
    v_twin versions;
    v_settles boolean := false;
BEGIN
    IF v_slot.name IS NOT NULL THEN
        p_expected.bases := bases_renamed(v_slot, p_expected.bases);
    END IF;
    v_base := CASE WHEN is_current(v_head, p_expected) THEN v_head WHEN p_expected.bases IS NOT NULL
                   THEN version_lookup(p_me.owner_id, p_draft.slot, p_expected.bases[1]) END;
    IF p_expected.resolves IS NOT NULL THEN
        v_side := side_continued(p_draft, p_expected, v_base, v_next);
        v_next.playthrough := coalesce(v_next.playthrough, playthrough_of(v_side));
    END IF;
    -- A choice outlives the death of the run that it was chosen over.
    PERFORM refuse_if_over(p_me.owner_id, p_draft.slot, CASE WHEN p_expected.resolves IS NULL
                           THEN p_draft.playthrough ELSE v_next.playthrough END, p_expected.bases[1]);
    v_next := files_complete(p_me, p_draft, p_expected, v_head, v_base, v_side, v_next);

    -- A repeated request makes no second version, at the head or as a conflict.
    IF holds_the_same(v_head, v_next) AND coalesce(p_draft.permadeath = v_head.permadeath, true) THEN
        PERFORM content_confirm(p_me.owner_id, p_draft.hashes, p_sizes, p_frames);
        PERFORM conflicts_close(v_slot, p_expected.resolves);
        RETURN answer(200, written_json(v_head), v_head.rev);
    END IF;
    v_place := write_place(p_draft, p_expected, v_head, v_base, v_next);
    v_twin := CASE WHEN v_place = 'conflict' THEN conflict_holding(v_next) END;
    IF v_twin.rev IS NOT NULL THEN
        PERFORM content_confirm(p_me.owner_id, p_draft.hashes, p_sizes, p_frames);
        RETURN side_reply(v_twin, v_head);
    END IF;

    IF v_slot.name IS NULL OR NOT is_live(v_slot) THEN
        v_slot := slot_open(p_me.owner_id, p_draft.slot);
    END IF;
    v_next := version_link(p_draft, p_expected, v_head, v_base, v_next, v_place);
    PERFORM permadeath_enforce(p_me, p_draft, v_head, v_next);
    IF v_place = 'head' THEN
        v_settles := coalesce(conflicts_close(v_slot, p_expected.resolves), false);
        PERFORM head_replace(p_draft, p_expected, v_head, v_next, v_settles) WHERE NOT v_head.deleted;
    END IF;
    v_next := version_store(v_next, p_draft.hashes, p_sizes, p_frames, v_settles);
    IF conflicts_recount(p_me.owner_id, p_draft.slot) > greatest(v_slot.conflicts, 100) THEN
        PERFORM refuse('too_many_conflicts', 'A slot may have 100 open conflicts. Settle some first.');
    END IF;
    RETURN CASE WHEN v_place = 'head' THEN head_reply(v_next, p_draft.is_put, NOT v_head.deleted)
                ELSE side_reply(v_next, v_head) END;
END $$;

CREATE FUNCTION write_apply(p_me caller, p_draft draft, p_expected precondition, p_sizes bigint[],
                            p_frames bytea[]) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(
        CASE WHEN is_plain_draft(p_draft, p_expected) THEN (plain_writes_store(
            ARRAY[p_me], ARRAY[ROW(NULL, NULL, p_draft, p_expected, p_sizes, p_frames, NULL)::write_call])).replies[1] END,
        write_general(p_me, p_draft, p_expected, p_sizes, p_frames));
END $$;

-- Spelling, spacing and key order in `meta` don't make it another request, nor do its age and
-- its files' times. Stored keys hold this text's hash, so it must stay the same for the requests
-- that it already covers.
CREATE FUNCTION write_request(p_draft draft, p_expected precondition, p_updates updates)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT concat(
        ROW(ROW(p_draft.slot, p_draft.is_put, p_draft.on_conflict, p_draft.permadeath,
                p_draft.allow_downgrade, p_draft.label, p_draft.format, p_draft.build, p_draft.playtime,
                p_draft.progress, p_draft.played_at, p_draft.meta::jsonb, p_draft.from_slot,
                p_draft.from_version, p_draft.template, p_draft.paths, p_draft.hashes, p_draft.shared),
            p_expected, updates_plain(p_updates)),
        p_draft.playthrough, p_draft.attributes, p_draft.empty_folders, '/' || p_draft.since, p_draft.removed)
$$;

CREATE FUNCTION slot_write(p_write write_call) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_draft draft := p_write.draft;
    v_me caller;
    v_keyed keyed_write;
    v_reply reply;
    v_since text := v_draft.since; -- what the reply's list of changes starts from
BEGIN
    v_me := authenticate_writer(p_write.credential);
    IF v_since = 'head' THEN
        v_since := (version_lookup(v_me.owner_id, v_draft.slot, NULL)).rev;
    END IF;
    IF v_me.is_operator AND (NOT brings_files(v_draft) OR (p_write.expected).resolves IS NOT NULL) THEN
        PERFORM audit_detail(json_strip_nulls(json_build_object(
            'from_slot', v_draft.from_slot, 'from', v_draft.from_version, 'template', v_draft.template,
            'resolves', (p_write.expected).resolves)));
    END IF;
    IF p_write.key IS NOT NULL THEN
        v_keyed := keyed_begin(v_me, p_write.key, write_request(v_draft, p_write.expected, p_write.updates));
    END IF;
    IF v_keyed.is_repeat THEN
        RETURN files_fill(v_keyed.first_reply, v_me, v_draft.slot, nullif(v_draft.since, 'head'));
    END IF;
    v_reply := write_apply(v_me, v_draft, p_write.expected, p_write.sizes, p_write.frames);
    IF num_nulls(p_write.updates) = 0 THEN
        -- This reply must outlast its version, or a repeat could count the updates again.
        v_reply := files_fill(v_reply, v_me, v_draft.slot, v_since);
        v_reply.body := json_join(
            v_reply.body, '{"updates":' || progress_apply(v_me, p_write.updates, '/updates') || '}');
    END IF;
    RETURN files_fill(keyed_end(v_keyed, v_reply), v_me, v_draft.slot, v_since);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, v_draft.slot, SQLERRM);
END $$;
