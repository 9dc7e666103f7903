-- What happens when a write is not simply the next version after the head.

-- Whether the write names the head as its base.
CREATE FUNCTION is_current(p_head versions, p_expected precondition) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT is_named(p_head, p_expected.bases)
        OR coalesce(NOT p_head.deleted AND '{head,*}' && p_expected.bases, false)
$$;

-- A device may still name a version by the rev that it had before a merge.
CREATE FUNCTION bases_renamed(p_slot slots, p_bases text[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN ARRAY(SELECT coalesce((SELECT min(rev) FROM versions WHERE owner_id = p_slot.owner_id
                                  AND slot = p_slot.name AND former_rev = base), base)
                 FROM unnest(p_bases) base);
END $$;

CREATE FUNCTION refuse_stale(p_head versions, p_expected precondition) RETURNS void
LANGUAGE sql AS $$
    SELECT CASE
        WHEN p_expected.bases IS NULL AND NOT p_expected.is_strict THEN
            refuse('slot_exists', format('Slot "%s" exists. To replace or delete it, name its '
                   'rev (%s) in If-Match or as base.', p_head.slot, p_head.rev), head_member(p_head)::json)
        WHEN p_head.rev IS NULL THEN
            refuse('stale_base', 'The server has no such slot. Write it again with no base.',
                   head_member(p_head)::json)
        ELSE
            refuse('stale_base', format('Slot "%s" has moved on to %s. Load that first, or write '
                   'with base and on_conflict=keep to keep both.', p_head.slot, p_head.rev),
                   head_member(p_head)::json)
    END
$$;

-- Whether a write belongs to a permadeath run that is not the head's playthrough.
CREATE FUNCTION is_other_run(p_expected precondition, p_head versions, p_next versions) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_own text := coalesce(p_next.playthrough, playthrough_at(p_next.owner_id, p_next.slot, p_expected.bases[1]));
BEGIN
    RETURN v_own IS DISTINCT FROM playthrough_of(p_head) AND coalesce(
        (SELECT permadeath FROM playthrough_saves(p_next.owner_id, p_next.slot, v_own) LIMIT 1), p_next.permadeath);
END $$;

-- Where a write goes: 'head', 'conflict', or 'history' if it loses to the head.
CREATE FUNCTION write_place(p_draft draft, p_expected precondition, p_head versions, p_base versions,
                            p_next versions) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_is_live boolean := p_head.deleted IS FALSE;
    v_is_stale boolean := CASE WHEN p_expected.bases IS NULL THEN v_is_live
                               ELSE NOT is_current(p_head, p_expected) END;
    v_is_downgrade boolean := v_is_live AND p_next.format < p_head.format
                           AND NOT p_draft.allow_downgrade AND p_draft.from_version IS NULL;
    v_lead double precision := CASE p_draft.on_conflict
        WHEN 'playtime' THEN p_next.playtime - p_head.playtime
        WHEN 'progress' THEN p_next.progress - p_head.progress END;
BEGIN
    IF p_base.conflict AND p_draft.on_conflict = 'reject' AND NOT p_expected.is_strict
       AND p_expected.resolves IS NULL THEN
        RETURN 'conflict';
    ELSIF v_is_stale AND (p_expected.is_strict OR p_draft.on_conflict = 'reject' AND NOT v_is_downgrade) THEN
        PERFORM refuse_stale(p_head, p_expected);
    ELSIF v_is_downgrade AND p_draft.on_conflict <> 'keep' THEN
        PERFORM refuse('format_downgrade', format('The slot holds a save of format %s, and this one '
            'is format %s. Update the game, or send allow_downgrade.', p_head.format, p_next.format),
            head_member(p_head)::json);
    END IF;
    RETURN CASE WHEN v_is_downgrade THEN 'conflict'
                WHEN NOT v_is_stale OR p_head.rev IS NULL THEN 'head'
                WHEN p_draft.on_conflict = 'overwrite' OR v_lead > 0 THEN 'head'
                -- A player can't see a run's history, so a run's save goes there only if it loses
                -- to the same run.
                WHEN v_lead < 0 AND NOT is_other_run(p_expected, p_head, p_next) THEN 'history'
                ELSE 'conflict' END;
END $$;

-- Keeps a version from being thinned for a while, because its player did not choose to replace it.
CREATE FUNCTION version_shield(p_version versions) RETURNS void
LANGUAGE sql AS $$
    UPDATE versions SET shielded_at = now()
    WHERE owner_id = p_version.owner_id AND slot = p_version.slot AND version = p_version.version
      AND NOT deleted
$$;

-- Gives a write that leaves the head's line, or replaces it, its parent and its ancestor. p_ref is
-- the base as it was named, and p_base that version if it is still kept.
CREATE FUNCTION branch_link(p_next versions, p_base versions, p_ref text, p_place text) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_parent text := coalesce(p_base.rev, (retired_find(p_next.owner_id, p_next.slot, p_ref)).rev);
    v_fork text := CASE WHEN p_base.side OR p_base.ancestor IS NOT NULL THEN p_base.ancestor
                        ELSE p_base.rev END;
BEGIN
    -- It is the new tip of its base's branch. A base of another playthrough is displaced by it.
    UPDATE versions v SET conflict = false, shielded_at = CASE WHEN playthrough_of(v) = p_next.playthrough
                                                               THEN shielded_at ELSE now() END
    WHERE owner_id = p_next.owner_id AND slot = p_next.slot AND version = p_base.version AND conflict;

    IF p_place = 'head' THEN
        p_next.parent := coalesce(v_parent, p_next.parent);
        UPDATE versions SET ancestor = v_fork
        WHERE owner_id = p_next.owner_id AND slot = p_next.slot AND version > ref_number(v_fork)
          AND NOT side AND ancestor IS NULL;
        RETURN p_next;
    END IF;
    p_next.parent := v_parent;
    p_next.side := true;
    p_next.conflict := p_place = 'conflict';
    p_next.shielded_at := CASE WHEN p_place = 'history' THEN now() END;
    SELECT rev INTO p_next.ancestor FROM versions
    WHERE owner_id = p_next.owner_id AND slot = p_next.slot AND version = ref_number(v_fork)
      AND NOT deleted;
    RETURN p_next;
END $$;

CREATE FUNCTION conflicts_recount(p_owner uuid, p_slot text) RETURNS integer
LANGUAGE sql AS $$
    UPDATE slots SET conflicts = (SELECT count(*) FROM versions
                                  WHERE owner_id = p_owner AND slot = p_slot AND conflict)
    WHERE owner_id = p_owner AND name = p_slot
    RETURNING conflicts
$$;

-- Settles the conflicts that a write lists, and returns whether there were any. One that is no
-- longer open was settled or continued elsewhere, which is no fault.
CREATE FUNCTION conflicts_close(p_slot slots, p_refs text[]) RETURNS boolean
LANGUAGE plpgsql STRICT AS $$
BEGIN
    PERFORM refuse('version_not_found', format('"resolves" lists %s, which slot "%s" has never had.',
                                               ref, p_slot.name))
    FROM unnest(p_refs) ref
    WHERE (version_lookup(p_slot.owner_id, p_slot.name, ref)).rev IS NULL
      AND (retired_find(p_slot.owner_id, p_slot.name, ref)).rev IS NULL;
    UPDATE versions v SET conflict = false, shielded_at = now()
    WHERE owner_id = p_slot.owner_id AND slot = p_slot.name AND conflict AND is_named(v, p_refs);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM conflicts_recount(p_slot.owner_id, p_slot.name);
    -- A tombstone's time to expire starts when its last conflict is settled.
    UPDATE slots SET deleted_at = now()
    WHERE owner_id = p_slot.owner_id AND name = p_slot.name AND deleted_at IS NOT NULL;
    PERFORM list_changed(p_slot.owner_id);
    RETURN true;
END $$;

CREATE FUNCTION conflicts_refuse_open(p_slot slots) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('open_conflicts', 'The slot has open conflicts, which a delete would take with '
                  'it. List them in "resolves".',
                  json_build_object('conflicts', array_agg(rev ORDER BY version)))
    FROM versions WHERE owner_id = p_slot.owner_id AND slot = p_slot.name AND conflict
    HAVING count(*) > 0
$$;
