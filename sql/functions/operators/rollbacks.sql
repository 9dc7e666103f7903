-- Undoing a bad release. The dry run makes a plan, and applying it restores each slot as a new
-- version. Both go in short steps that any server may take, so they survive a restart.

CREATE FUNCTION is_bad(p_rollback rollbacks, p_version versions) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(p_version.build = p_rollback.build, p_rollback.build IS NULL)
       AND p_version.saved_at BETWEEN coalesce(p_rollback.since, '-infinity')
                                  AND coalesce(p_rollback.until, 'infinity')
$$;

CREATE FUNCTION outcomes_add(p_outcomes jsonb, p_outcome text, p_count bigint) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT p_outcomes || jsonb_build_object(p_outcome, coalesce((p_outcomes -> p_outcome)::bigint, 0) + p_count)
$$;

-- The last good version that a bad head descends from, or null. Where thinning has broken the chain
-- of parents, it is the same playthrough's latest. A save that its player deleted before the bad
-- time stays deleted, and a permadeath run is never exchanged for an ordinary playthrough.
CREATE FUNCTION last_good_rev(p_rollback rollbacks, p_head versions) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_at versions := p_head;
    v_parent versions;
    v_own versions;
BEGIN
    WHILE is_bad(p_rollback, v_at) AND v_at.parent IS NOT NULL LOOP
        v_parent := version_lookup(p_head.owner_id, p_head.slot, v_at.parent);
        -- A playthrough that won a conflict has earlier versions of its own, which are not its
        -- parents.
        IF playthrough_of(v_parent) <> playthrough_of(v_at) THEN
            SELECT * INTO v_own FROM versions v
            WHERE owner_id = p_head.owner_id AND slot = p_head.slot AND playthrough_of(v) = playthrough_of(v_at)
              AND version < v_at.version AND NOT deleted AND NOT is_bad(p_rollback, v)
            ORDER BY version DESC LIMIT 1;
            v_parent := CASE WHEN FOUND THEN v_own ELSE v_parent END;
        END IF;
        v_at := v_parent;
    END LOOP;
    IF v_at.rev IS NULL THEN
        SELECT * INTO v_at FROM versions v
        WHERE owner_id = p_head.owner_id AND slot = p_head.slot AND version < p_head.version
          AND NOT deleted AND NOT side AND NOT is_bad(p_rollback, v)
          AND (playthrough_of(v) = playthrough_of(p_head) OR shielded_at >= p_rollback.since)
        ORDER BY version DESC LIMIT 1;
    END IF;
    RETURN CASE WHEN NOT is_bad(p_rollback, v_at) AND NOT v_at.deleted AND v_at.ended_at IS NULL
                     AND v_at.permadeath = p_head.permadeath THEN v_at.rev END;
END $$;

-- Plans for the next few players. Each page that it dirties is WAL that players' commits queue behind.
CREATE FUNCTION rollback_plan(p_rollback rollbacks) RETURNS rollbacks
LANGUAGE plpgsql AS $$
DECLARE
    v_next record;
    v_planned record;
BEGIN
    SELECT * INTO v_next FROM players_after(p_rollback.game, p_rollback.last_at, p_rollback.last_id, 25);
    FOR v_planned IN
        WITH planned AS (
            INSERT INTO rollback_slots
            SELECT p_rollback.id, s.owner_id, s.name, bad.rev, bad.good_rev, CASE
                WHEN bad.good_rev IS NULL THEN 'no_earlier_version'
                -- An earlier rollback restored this very version, and only its time makes the restore
                -- look bad, with the play since. If its build tells it apart, the head is truly bad.
                WHEN bad.good_rev IN (SELECT good_rev FROM rollback_slots WHERE player_id = s.owner_id
                                      AND slot = s.name AND outcome = 'restored')
                     AND (p_rollback.build IS NULL
                          OR p_rollback.build = (version_lookup(s.owner_id, s.name, bad.good_rev)).build)
                    THEN 'moved_on'
                ELSE 'planned' END
            FROM slots s,
                 LATERAL (SELECT rev, last_good_rev(p_rollback, v) AS good_rev FROM versions v
                          WHERE owner_id = s.owner_id AND slot = s.name AND version = s.head
                            AND is_bad(p_rollback, v) OFFSET 0) bad,
                 LATERAL (SELECT FROM players WHERE id = s.owner_id AND bad.rev IS NOT NULL
                          FOR KEY SHARE) not_erased
            WHERE s.owner_id = ANY (v_next.ids)
            RETURNING player_id, slot, good_rev, outcome),
        -- It must not be thinned while the operator reads the plan. A job waits for no writer's row.
        shielded AS (
            UPDATE versions SET shielded_at = now() WHERE ctid = ANY (ARRAY(
                SELECT good.ctid FROM planned p, LATERAL (
                    SELECT ctid FROM versions WHERE owner_id = p.player_id AND slot = p.slot
                    AND version = ref_number(p.good_rev) AND shielded_at IS NULL
                    FOR UPDATE SKIP LOCKED) good
                WHERE p.outcome = 'planned')))
        SELECT outcome, count(*) FROM planned GROUP BY outcome
    LOOP
        p_rollback.outcomes := outcomes_add(p_rollback.outcomes, v_planned.outcome, v_planned.count);
    END LOOP;
    p_rollback.players_seen := p_rollback.players_seen + cardinality(v_next.ids);
    SELECT v_next.last_at, v_next.last_id INTO p_rollback.last_at, p_rollback.last_id
    WHERE NOT v_next.is_end;
    p_rollback.is_planned := v_next.is_end;
    p_rollback.state := CASE WHEN v_next.is_end THEN 'planned' ELSE 'planning' END;
    RETURN p_rollback;
END $$;

-- An ordinary restore, based on the bad head, so that a slot which has moved on refuses it.
CREATE FUNCTION rollback_restore(p_game text, p_item rollback_slots, OUT outcome text, OUT detail text)
LANGUAGE plpgsql AS $$
DECLARE
    v_draft draft;
BEGIN
    outcome := 'moved_on';
    -- The player may have begun to merge, or to be erased, while the job waited for their lock.
    IF (version_lookup(p_item.player_id, p_item.slot, NULL)).rev = p_item.bad_rev
       AND NOT is_being_emptied(p_item.player_id) THEN
        SELECT p_item.slot, false, 'reject', false, p_item.good_rev
        INTO v_draft.slot, v_draft.is_put, v_draft.on_conflict, v_draft.allow_downgrade, v_draft.from_version;
        PERFORM write_apply(ROW(p_item.player_id, p_game, NULL, 'rollback', true)::caller, v_draft,
                            ROW(ARRAY[p_item.bad_rev], true, NULL)::precondition, NULL, NULL);
        outcome := 'restored';
    END IF;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    outcome := 'refused';
    detail := SQLERRM::json ->> 'detail';
END $$;

-- One slot a step: a player's call that meets a step waits for it, for a core or for the disk.
CREATE FUNCTION rollback_apply_next(p_rollback rollbacks) RETURNS rollbacks
LANGUAGE plpgsql AS $$
DECLARE
    v_item rollback_slots;
    v_result record;
BEGIN
    -- With `=`, the planner would walk the primary key, past every slot that is already done.
    SELECT * INTO v_item FROM rollback_slots
    WHERE rollback = p_rollback.id AND outcome BETWEEN 'planned' AND 'planned'
    ORDER BY outcome, player_id, slot LIMIT 1;
    IF NOT FOUND THEN
        -- What is still counted as planned belonged to players who have been erased.
        p_rollback.outcomes := outcomes_add(p_rollback.outcomes - 'planned', 'moved_on',
                                            coalesce((p_rollback.outcomes -> 'planned')::bigint, 0));
        p_rollback.state := 'done';
        RETURN p_rollback;
    END IF;
    PERFORM lock_vault(v_item.player_id);
    v_result := rollback_restore(p_rollback.game, v_item);
    UPDATE rollback_slots SET outcome = v_result.outcome, detail = v_result.detail
    WHERE rollback = v_item.rollback AND player_id = v_item.player_id AND slot = v_item.slot;
    p_rollback.outcomes := outcomes_add(outcomes_add(p_rollback.outcomes, 'planned', -1), v_result.outcome, 1);
    RETURN p_rollback;
END $$;

-- A job: one step of an unfinished rollback of p_game (null: of any game).
CREATE FUNCTION rollback_step(p_game text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_row rollbacks;
BEGIN
    SELECT * INTO v_row FROM rollbacks WHERE state IN ('planning', 'applying') AND game = coalesce(p_game, game)
    ORDER BY state = 'applying', id LIMIT 1 FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    v_row := CASE v_row.state WHEN 'planning' THEN rollback_plan(v_row) ELSE rollback_apply_next(v_row) END;
    UPDATE rollbacks SET state = v_row.state, is_planned = v_row.is_planned, outcomes = v_row.outcomes,
                         players_seen = v_row.players_seen, last_at = v_row.last_at, last_id = v_row.last_id
    WHERE id = v_row.id;
    RETURN true;
END $$;

CREATE FUNCTION rollback_json(p_rollback rollbacks) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT to_json(shown)::text FROM (
        SELECT p_rollback.id, p_rollback.build, rfc3339(p_rollback.since) AS since,
               rfc3339(p_rollback.until) AS until, p_rollback.state,
               rfc3339(p_rollback.created_at) AS created_at,
               greatest(p_rollback.players_total, p_rollback.players_seen) AS players_total,
               p_rollback.players_seen,
               '{"planned": 0, "restored": 0, "moved_on": 0, "no_earlier_version": 0, "refused": 0}'
                   || p_rollback.outcomes AS slots) shown
$$;

CREATE FUNCTION rollback_find(p_credential credential, p_id text) RETURNS rollbacks
LANGUAGE plpgsql AS $$
DECLARE
    v_row rollbacks;
BEGIN
    PERFORM operator_game(p_credential);
    SELECT * INTO v_row FROM rollbacks WHERE game = p_credential.game AND id::text = p_id;
    IF NOT FOUND THEN
        PERFORM refuse('rollback_not_found', 'The game has no rollback with this id.');
    END IF;
    RETURN v_row;
END $$;

-- The reply's tag is the new rollback's id. A range with no end stops now, so that it never takes
-- in the rollback's own versions.
CREATE FUNCTION rollback_create(p_credential credential, p_build text, p_since text, p_until text)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_until timestamptz := coalesce(p_until::timestamptz, CASE WHEN p_build IS NULL THEN now() END);
    v_id integer;
BEGIN
    PERFORM operator_game(p_credential);
    IF p_since::timestamptz > v_until THEN
        PERFORM refuse('invalid_field', '"since" must be before "until", and in the past.');
    END IF;
    INSERT INTO rollbacks (game, build, since, until, players_total)
    VALUES (p_credential.game, p_build, p_since::timestamptz, v_until, tally(p_credential.game, ''))
    RETURNING id INTO v_id;
    PERFORM audit(p_credential, p_credential.game, NULL,
                  json_build_object('id', v_id, 'build', p_build, 'since', p_since, 'until', p_until));
    RETURN answer(201, NULL, v_id::text);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- p_state is applying or cancelled.
CREATE FUNCTION rollback_set_state(p_credential credential, p_id text, p_state text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_row rollbacks;
BEGIN
    v_row := rollback_find(p_credential, p_id);
    UPDATE rollbacks SET state = p_state, last_at = NULL, last_id = NULL
    WHERE id = v_row.id AND state <> 'done' AND (is_planned OR p_state = 'cancelled');
    IF NOT FOUND THEN
        PERFORM refuse('rollback_state', CASE v_row.state WHEN 'done' THEN 'This rollback is done.'
            ELSE 'This rollback''s dry run has not finished, so it can''t be applied.' END);
    END IF;
    PERFORM audit(p_credential, p_credential.game, NULL);
    RETURN answer(200, NULL, p_id);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION rollback_get(p_credential credential, p_id text, p_status integer) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    RETURN answer(p_status, rollback_json(rollback_find(p_credential, p_id)));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION rollback_list(p_credential credential, p_limit integer, p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM operator_game(p_credential);
    RETURN answer(200, (
        SELECT page_of('rollbacks', array_agg(rollback_json(r) ORDER BY id DESC),
                       array_agg(id::text ORDER BY id DESC), p_limit)
        FROM rollbacks r WHERE game = p_credential.game AND id < coalesce(p_after::integer, 2147483647)));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- By outcome, then player and slot.
CREATE FUNCTION rollback_slot_list(p_credential credential, p_id text, p_outcome text, p_limit integer,
                                   p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_id integer;
    v_after text[] := coalesce(p_after::text[], ARRAY[coalesce(p_outcome, ''), nil_id()::text, '']);
BEGIN
    v_id := (rollback_find(p_credential, p_id)).id;
    RETURN answer(200, (
        SELECT page_of('slots', array_agg(to_json(shown)::text),
                       array_agg(ARRAY[outcome, player_id::text, slot]::text), p_limit)
        FROM (SELECT player_id, player_name(player_id), slot, bad_rev, good_rev, outcome, detail
              FROM rollback_slots
              WHERE rollback = v_id AND outcome <= coalesce(p_outcome, 'z')
                AND (outcome, player_id, slot) > (v_after[1], v_after[2]::uuid, v_after[3])
              ORDER BY outcome, player_id, slot LIMIT p_limit + 1) shown));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
