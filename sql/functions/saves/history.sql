-- Which versions are kept.

-- Why each of a slot's versions is kept. The higher the rule, the sooner it gives way:
--   1  the head, the one before it, pins, open conflicts and their ancestors
--   2  recently displaced or defeated, or the last of the previous day of play
--   3  the last of a recent day or hour of play
--   4  one of the last few
--   5  for no reason
-- A dead run's last version is not listed: it goes with its row in `deaths`.
CREATE FUNCTION history_rules(p_slot slots, p_game games)
RETURNS TABLE (version integer, saved_at timestamptz, rule integer)
LANGUAGE sql STABLE AS $$
    WITH kept AS MATERIALIZED (
        SELECT version, rev, saved_at, deleted, pinned, conflict, side, ancestor, shielded_at,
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
    SELECT version, saved_at, CASE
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

-- Removes history until the owner is within the quota, and returns whether that was reached. Dead
-- runs go first, and then the spare versions of the slot being written, which nearly always suffices.
CREATE FUNCTION history_make_room(p_owner uuid, p_written text, p_game games) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_used bigint;
    v_everywhere boolean;
    v_spare record;
BEGIN
    IF EXISTS (SELECT FROM discards WHERE owner_id = p_owner) AND discards_release(p_owner) THEN
        PERFORM refuse('unavailable', 'The space of deleted saves is still being freed. Try again.')
        FROM vaults WHERE id = p_owner AND used_bytes > p_game.limits_stored_bytes;
    END IF;
    v_used := (SELECT used_bytes FROM vaults WHERE id = p_owner);
    FOR v_spare IN SELECT d AS death FROM deaths d WHERE owner_id = p_owner AND needs_expiry ORDER BY ended_at LOOP
        EXIT WHEN v_used <= p_game.limits_stored_bytes;
        PERFORM dead_run_drop(v_spare.death);
        v_used := (SELECT used_bytes FROM vaults WHERE id = p_owner);
    END LOOP;
    FOREACH v_everywhere IN ARRAY '{false,true}'::boolean[] LOOP
        EXIT WHEN v_used <= p_game.limits_stored_bytes;
        FOR v_spare IN
            SELECT s.name, r.version FROM slots s, history_rules(s, p_game) r
            WHERE s.owner_id = p_owner AND (v_everywhere OR s.name = p_written)
              AND r.rule >= CASE WHEN v_everywhere THEN 3 ELSE 4 END
            ORDER BY r.rule DESC, r.saved_at, r.version
        LOOP
            v_used := v_used - versions_retire(p_owner, v_spare.name, ARRAY[v_spare.version]);
            EXIT WHEN v_used <= p_game.limits_stored_bytes;
        END LOOP;
    END LOOP;
    -- Only once, since each update of a row in one transaction costs more than the last.
    UPDATE vaults SET used_bytes = v_used WHERE id = p_owner;
    RETURN v_used <= p_game.limits_stored_bytes;
END $$;
