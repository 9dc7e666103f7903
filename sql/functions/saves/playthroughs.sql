-- Playthroughs: which one a version belongs to, and the death of a permadeath run.

CREATE FUNCTION new_playthrough() RETURNS text
LANGUAGE sql AS $$ SELECT replace(gen_random_uuid()::text, '-', '') $$;

-- A row of schema 1 has no id, only the number of its playthrough's first version.
CREATE FUNCTION playthrough_id(p_stored text, p_owner uuid, p_origin integer) RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(p_stored, right(p_owner::text, 12) || '-' || p_origin::text) $$;

CREATE FUNCTION playthrough_of(p_version versions) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT playthrough_id(p_version.playthrough, p_version.owner_id, p_version.origin)
$$;

-- That of a version which is kept or was removed. Null for a tombstone, which is no save.
CREATE FUNCTION playthrough_at(p_owner uuid, p_slot text, p_ref text) RETURNS text
LANGUAGE sql STABLE STRICT AS $$
    SELECT coalesce((SELECT playthrough_of(v) FROM version_lookup(p_owner, p_slot, p_ref) v WHERE NOT deleted),
                    (retired_find(p_owner, p_slot, p_ref)).playthrough)
$$;

CREATE FUNCTION playthrough_saves(p_owner uuid, p_slot text, p_playthrough text) RETURNS SETOF versions
LANGUAGE sql STABLE AS $$
    SELECT * FROM versions
    WHERE owner_id = p_owner AND slot = p_slot AND NOT deleted
      AND playthrough_id(playthrough, owner_id, origin) = p_playthrough
$$;

-- Whether a write has a stored version's files. It may know nothing of their attributes.
CREATE FUNCTION has_files_of(p_next versions, p_next_hash bytea, p_stored versions) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN p_stored.deleted IS NOT FALSE THEN false
                WHEN files_hash_of(p_stored) = p_next_hash THEN true
                WHEN p_stored.empty_folders IS NULL OR p_next.empty_folders IS NOT NULL THEN false
                ELSE ARRAY(SELECT (path, hash) FROM version_files(p_next) ORDER BY path)
                   = ARRAY(SELECT (path, hash) FROM version_files(p_stored) ORDER BY path) END;
END $$;

-- The side that a write with `resolves` carries on, if that is not its base: one whose files it
-- has, or else one that its device made, if the base is another device's.
CREATE FUNCTION side_continued(p_draft draft, p_expected precondition, p_base versions, p_next versions)
RETURNS versions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_hash bytea;
BEGIN
    IF p_draft.since IS NOT NULL THEN
        p_next := files_changed(p_next, version_lookup(p_next.owner_id, p_next.slot, p_draft.since), p_draft.removed);
    END IF;
    v_hash := files_hash_of(p_next);
    IF has_files_of(p_next, v_hash, p_base) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT v FROM (SELECT DISTINCT unnest(p_expected.resolves)) r (ref),
                          version_lookup(p_next.owner_id, p_next.slot, ref) v,
                          has_files_of(p_next, v_hash, v) is_chosen
            WHERE is_chosen OR NOT v.deleted AND v.ended_at IS NULL AND v.session_id = p_next.session_id
                               AND p_base.session_id IS DISTINCT FROM p_next.session_id
            ORDER BY is_chosen DESC, v.ended_at IS NULL DESC, v.version DESC LIMIT 1);
END $$;

-- The playthrough of a write that names none. It is the first of:
--   1  that of the version in this slot which it restores, or of the side that it carries on, which p_next has
--   2  its base's
--   3  that of the live head which it replaces
--   4  a new one
CREATE FUNCTION playthrough_infer(p_expected precondition, p_next versions, p_base versions,
                                  p_replaced versions) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(p_next.playthrough,
                    playthrough_at(p_next.owner_id, p_next.slot, coalesce(p_base.rev, p_expected.bases[1])),
                    CASE WHEN NOT p_replaced.deleted THEN playthrough_of(p_replaced) END,
                    new_playthrough());
END $$;

CREATE FUNCTION has_ended(p_owner uuid, p_slot text, p_playthrough text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN EXISTS (SELECT FROM deaths WHERE owner_id = p_owner AND slot = p_slot AND playthrough = p_playthrough);
END $$;

-- Refuses to continue a run that has died, or a version that was purged. p_playthrough may be null.
CREATE FUNCTION refuse_if_over(p_owner uuid, p_slot text, p_playthrough text, p_base text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF has_ended(p_owner, p_slot, coalesce(p_playthrough, playthrough_at(p_owner, p_slot, p_base))) THEN
        PERFORM refuse('slot_purged', format(
            'That run in slot "%s" has ended. Start a new one, with no base.', p_slot));
    END IF;
    PERFORM refuse('slot_purged', format('Slot "%s" was purged after version %s, so that playthrough '
                                         'is over. Start a new one with no base.', p_slot, p_base))
    FROM retired_find(p_owner, p_slot, p_base)
    WHERE is_purged AND (p_playthrough IS NULL OR p_playthrough = playthrough);
END $$;

-- A death, wherever the run is: at the head, beside it, in history, or nowhere. Its last version is
-- kept for a while, for run_revive().
CREATE FUNCTION run_end(p_me caller, p_name text, p_run text, p_resolves text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    c_max_deaths CONSTANT integer := 10000;
    v_slot slots;
    v_head versions := version_lookup(p_me.owner_id, p_name, NULL);
    v_saves record;
BEGIN
    SELECT array_agg(version ORDER BY conflict OR version = v_head.version DESC, version DESC) AS versions,
           array_agg(rev) FILTER (WHERE conflict) AS conflicts, bool_and(permadeath) AS is_run
    INTO v_saves FROM playthrough_saves(p_me.owner_id, p_name, p_run);
    IF NOT v_saves.is_run THEN
        PERFORM refuse('permadeath_fixed', format('Playthrough "%s" has no permadeath, so it can''t '
            'end. Delete the slot with its base instead.', p_run));
    END IF;
    SELECT * INTO v_slot FROM slots WHERE owner_id = p_me.owner_id AND name = p_name;
    IF FOUND THEN
        PERFORM conflicts_close(v_slot, p_resolves || v_saves.conflicts);
    END IF;
    INSERT INTO deaths (owner_id, slot, playthrough, needs_expiry)
    VALUES (p_me.owner_id, p_name, p_run, v_saves.versions IS NOT NULL) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    IF v_head.version = ANY (v_saves.versions) THEN
        PERFORM tombstone_write(p_me, v_head, true);
    END IF;
    PERFORM versions_remove(p_me.owner_id, p_name, v_saves.versions[2:]);
    UPDATE versions SET ended_at = now(), pinned = false
    WHERE owner_id = p_me.owner_id AND slot = p_name AND version = v_saves.versions[1];
    PERFORM dead_run_drop(d), death_forget(d)
    FROM (SELECT d FROM deaths d WHERE owner_id = p_me.owner_id ORDER BY ended_at DESC OFFSET c_max_deaths) oldest;
END $$;

-- For a client that knows a version of the run, but not its id. If the server never had that
-- version, nothing is left to end.
CREATE FUNCTION run_end_at(p_me caller, p_name text, p_expected precondition) RETURNS void
LANGUAGE sql AS $$
    SELECT run_end(p_me, p_name, run, p_expected.resolves)
    FROM slots s, playthrough_at(s.owner_id, s.name, (bases_renamed(s, p_expected.bases))[1]) run
    WHERE s.owner_id = p_me.owner_id AND s.name = p_name AND run IS NOT NULL
$$;

CREATE FUNCTION death_forget(p_death deaths) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM deaths
    WHERE owner_id = p_death.owner_id AND slot = p_death.slot AND playthrough = p_death.playthrough
$$;

-- Removes the version that was kept of a dead run. The death is still remembered.
CREATE FUNCTION dead_run_drop(p_death deaths) RETURNS void
LANGUAGE sql AS $$
    SELECT versions_remove(p_death.owner_id, p_death.slot, ARRAY(
        SELECT version FROM playthrough_saves(p_death.owner_id, p_death.slot, p_death.playthrough)
        WHERE ended_at IS NOT NULL));
    UPDATE deaths SET needs_expiry = false
    WHERE owner_id = p_death.owner_id AND slot = p_death.slot AND playthrough = p_death.playthrough;
$$;

-- For a merge of two players, once their versions are together. A game that one of them still has
-- outlives the other's death under the same id.
CREATE FUNCTION deaths_merge(p_guest uuid, p_account uuid) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO deaths AS d SELECT p_account, slot, playthrough, ended_at, needs_expiry FROM deaths
    WHERE owner_id = p_guest
    ON CONFLICT (owner_id, slot, playthrough) DO UPDATE
    SET ended_at = greatest(d.ended_at, excluded.ended_at), needs_expiry = d.needs_expiry OR excluded.needs_expiry;
    SELECT dead_run_drop(d), death_forget(d) FROM deaths d
    WHERE owner_id = p_account AND ((slot, playthrough) IN (
        SELECT slot, playthrough_id(playthrough, owner_id, origin) FROM versions
        WHERE owner_id = p_account AND NOT deleted AND ended_at IS NULL)) IS TRUE;
$$;

-- A job, like those in operators/expiry.sql.
CREATE FUNCTION expire_dead_run() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_death deaths;
BEGIN
    SELECT * INTO v_death FROM deaths
    WHERE needs_expiry AND ended_at < now() - (game_of(owner_id)).history_displaced_days * interval '1 day'
      AND ended_at < now() - (SELECT min(history_displaced_days) FROM games) * interval '1 day'
    ORDER BY ended_at LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM lock_vault(v_death.owner_id);
    PERFORM dead_run_drop(v_death);
    RETURN true;
END $$;

-- An operator brings a dead run back: the one whose last version is p_ref, or the slot's latest. It
-- gets a new id, so that a death which is sent again misses it. It never displaces a live head.
CREATE FUNCTION run_revive(p_credential credential, p_slot text, p_ref text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_draft draft;
    v_reply reply;
BEGIN
    v_me := authenticate_writer(p_credential);
    SELECT p_slot, false, 'keep', true, rev, new_playthrough()
    INTO v_draft.slot, v_draft.is_put, v_draft.on_conflict, v_draft.permadeath, v_draft.from_version,
         v_draft.playthrough
    FROM versions v
    WHERE owner_id = v_me.owner_id AND slot = p_slot AND ended_at IS NOT NULL
      AND (p_ref IS NULL OR is_named(v, ARRAY[p_ref]))
    ORDER BY ended_at DESC, version DESC LIMIT 1;
    IF NOT FOUND THEN
        PERFORM refuse('version_not_found', format('Slot "%s" keeps no such dead run. Its list of '
            'versions shows those that it keeps, with "ended_at".', p_slot));
    END IF;
    PERFORM audit_detail(json_build_object('from', v_draft.from_version));
    v_reply := write_apply(v_me, v_draft, ROW(NULL, false, NULL)::precondition, NULL, NULL);
    v_reply := files_fill(v_reply, v_me, p_slot, NULL);
    PERFORM versions_remove(v_me.owner_id, p_slot, ARRAY[ref_number(v_draft.from_version)]);
    RETURN v_reply;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
