-- Which versions are kept.

-- Why each of a slot's versions is kept. The higher the rule, the sooner it is removed:
--   1  the head, the one before it, pins, open conflicts and their ancestors
--   2  recently displaced or defeated, or the last of the previous day of play
--   3  the last of a recent day or hour of play
--   4  one of the last few
--   5  for no reason
-- A dead run's last version is not listed: it goes with its row in `deaths`.
CREATE FUNCTION history_rules(p_slot slots, p_game games)
RETURNS TABLE (version integer, saved_at timestamptz, files integer, rule integer)
LANGUAGE sql STABLE AS $$
    WITH kept AS MATERIALIZED (
        SELECT version, rev, saved_at, deleted, pinned, conflict, side, ancestor, shielded_at,
               list_weight(file_count, row_bytes) AS files,
               date_bin('1 day', saved_at, 'epoch') AS day, date_bin('1 hour', saved_at, 'epoch') AS hour
        FROM versions WHERE owner_id = p_slot.owner_id AND slot = p_slot.name AND ended_at IS NULL),
    picked AS MATERIALIZED (
        SELECT ARRAY(SELECT ancestor FROM kept WHERE conflict) AS ancestors,
               ARRAY(SELECT version FROM kept
                     WHERE shielded_at > now() - p_game.history_displaced_days * interval '1 day'
                     ORDER BY shielded_at DESC, version DESC
                     LIMIT p_game.history_displaced) AS shielded,
               ARRAY(SELECT DISTINCT ON (day) version FROM kept WHERE NOT deleted
                     ORDER BY day DESC, side, version DESC LIMIT p_game.history_days) AS days,
               ARRAY(SELECT DISTINCT ON (hour) version FROM kept WHERE NOT deleted
                     ORDER BY hour DESC, side, version DESC LIMIT p_game.history_hours) AS hours,
               ARRAY(SELECT version FROM kept WHERE NOT deleted
                     ORDER BY version DESC LIMIT p_game.history_versions) AS latest)
    SELECT version, saved_at, files, CASE
        WHEN version IN (p_slot.head, p_slot.previous) OR pinned OR conflict
             OR rev = ANY (ancestors) THEN 1
        WHEN version = ANY (shielded) OR version = days[2] THEN 2
        WHEN version = ANY (days) OR version = ANY (hours) THEN 3
        WHEN version = ANY (latest) THEN 4
        ELSE 5 END
    FROM kept, picked
$$;

CREATE FUNCTION history_thin(p_owner uuid, p_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_game games := game_of(p_owner);
    v_slot slots;
BEGIN
    UPDATE slots SET unthinned = 0 WHERE owner_id = p_owner AND name = p_name RETURNING * INTO v_slot;
    PERFORM versions_remove(p_owner, p_name,
                            ARRAY(SELECT version FROM history_rules(v_slot, v_game) WHERE rule = 5));
END $$;

CREATE FUNCTION refuse_quota(p_quota bigint) RETURNS void
LANGUAGE sql AS $$
    SELECT refuse('quota_exceeded', format('This would pass the player''s quota of %s bytes. '
        'Delete a slot with ?purge=true, unpin versions, or settle conflicts.', p_quota))
$$;

-- What removing a version cost, as step_limit() counts. Files that other versions share cost little.
CREATE FUNCTION removal_cost(p_files integer, p_freed_bytes bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT 40 + p_files / 64 + least(p_files, p_freed_bytes / 100) $$;

-- One step of removing history. Returns whether that is finished: the owner is within the quota, or has
-- no more to spare. Dead runs go first, and then the spare versions of the slot p_written, which nearly
-- always suffices.
CREATE FUNCTION history_trim(p_owner uuid, p_written text, p_game games) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_used bigint := (SELECT used_bytes FROM vaults WHERE id = p_owner);
    v_cost bigint := 0;
    v_files integer;
    v_freed bigint;
    v_death deaths;
    v_everywhere boolean;
    v_spare record;
    v_is_finished boolean := true;
BEGIN
    FOR v_death IN SELECT * FROM deaths WHERE owner_id = p_owner AND needs_expiry ORDER BY ended_at LOOP
        IF v_used <= p_game.limits_stored_bytes OR v_cost >= step_limit() THEN
            RETURN v_used <= p_game.limits_stored_bytes;
        END IF;
        SELECT coalesce(max(list_weight(file_count, row_bytes)), 0) INTO v_files
        FROM playthrough_saves(p_owner, v_death.slot, v_death.playthrough);
        PERFORM dead_run_drop(v_death);
        SELECT v_used - used_bytes, used_bytes INTO v_freed, v_used FROM vaults WHERE id = p_owner;
        v_cost := v_cost + removal_cost(v_files, v_freed);
    END LOOP;
    <<passes>>
    FOREACH v_everywhere IN ARRAY '{false,true}'::boolean[] LOOP
        EXIT WHEN v_used <= p_game.limits_stored_bytes;
        FOR v_spare IN
            SELECT s.name, r.version, r.files FROM slots s, history_rules(s, p_game) r
            WHERE s.owner_id = p_owner AND (v_everywhere OR s.name = p_written)
              AND r.rule >= CASE WHEN v_everywhere THEN 3 ELSE 4 END
            ORDER BY r.rule DESC, r.saved_at, r.version LIMIT step_limit() / 10
        LOOP
            v_is_finished := v_cost < step_limit();
            EXIT passes WHEN NOT v_is_finished;
            v_freed := versions_retire(p_owner, v_spare.name, ARRAY[v_spare.version]);
            v_used := v_used - v_freed;
            v_cost := v_cost + removal_cost(v_spare.files, v_freed);
            EXIT WHEN v_used <= p_game.limits_stored_bytes;
        END LOOP;
    END LOOP;
    -- Only once, since each update of a row in one transaction costs more than the last.
    UPDATE vaults SET used_bytes = v_used WHERE id = p_owner;
    RETURN v_is_finished;
END $$;

-- Makes room for a write that has passed the quota, and returns whether it may stay. If one step is
-- too little to tell, the write stays, up to twice the quota, and a job removes more.
CREATE FUNCTION history_make_room(p_owner uuid, p_written text, p_game games) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_is_finished boolean;
    v_used bigint;
BEGIN
    IF discards_advance(p_owner) THEN
        PERFORM refuse('unavailable', 'The space of deleted saves is still being freed. Try again.')
        FROM vaults WHERE id = p_owner AND used_bytes > p_game.limits_stored_bytes;
    END IF;
    v_is_finished := history_trim(p_owner, p_written, p_game);
    v_used := (SELECT used_bytes FROM vaults WHERE id = p_owner);
    IF v_is_finished OR v_used > 2 * p_game.limits_stored_bytes THEN
        RETURN v_used <= p_game.limits_stored_bytes;
    END IF;
    INSERT INTO discards VALUES (p_owner, '/history');
    RETURN true;
END $$;
