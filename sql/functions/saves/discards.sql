-- Work that is too much for one statement. The call that causes it does one step, and leaves a row in
-- `discards` if there must be more: the table's comment lists the kinds.

-- What one step may cost. A short row or a file costs 1, and so does a KiB that is deleted.
CREATE FUNCTION step_limit() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT 20000';

-- As many of an owner's rows in a table as one step may take, and whether those are all. p_cost is
-- an expression for a row's cost, which counts as at least 1.
CREATE FUNCTION step_rows(p_table text, p_cost text, p_owner uuid, OUT tids tid[], OUT is_last boolean)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'SELECT array_agg(ctid) FILTER (WHERE before < $2), coalesce(max(before), 0) < $2
         FROM (SELECT ctid, sum(cost) OVER (ROWS UNBOUNDED PRECEDING) - cost AS before
               FROM (SELECT ctid, greatest(%s, 1)::bigint AS cost FROM %I WHERE owner_id = $1 LIMIT $2 + 1) first) summed',
        p_cost, p_table)
    INTO tids, is_last USING p_owner, step_limit();
END $$;

-- Whether the owner is gone, and its vault is part way through being erased or merged.
CREATE FUNCTION is_being_emptied(p_owner uuid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM discards WHERE owner_id = p_owner AND slot = '');
END $$;

-- Whether an owner's counts should add up, as they don't between the steps of an erasure or a merge.
CREATE FUNCTION has_settled_counts(p_owner uuid) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT NOT is_being_emptied(p_owner) AND (SELECT is_merging FROM players WHERE id = p_owner) IS NOT TRUE
$$;

-- One step for an owner whose lock is held, as is that of any player whom it merges into. Returns
-- whether there is more to do.
CREATE FUNCTION discards_advance(p_owner uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_work discards;
    v_is_done boolean;
BEGIN
    SELECT * INTO v_work FROM discards WHERE owner_id = p_owner ORDER BY slot LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF v_work.slot <> '' THEN
        v_is_done := CASE v_work.slot WHEN '/history' THEN history_trim(p_owner, NULL, game_of(p_owner))
                                      ELSE discards_release(p_owner, v_work.slot) END;
        DELETE FROM discards WHERE owner_id = p_owner AND slot = v_work.slot AND v_is_done;
    ELSIF NOT EXISTS (SELECT FROM players WHERE id = v_work.merges_into) THEN
        PERFORM vault_erase_step(p_owner);
    ELSIF merge_step(p_owner, v_work.merges_into) THEN
        UPDATE discards SET merges_into = NULL WHERE owner_id = p_owner AND slot = '';
    END IF;
    RETURN EXISTS (SELECT FROM discards WHERE owner_id = p_owner);
END $$;

-- A job. It starts from a random owner, so that one with many discards holds up no other. A player
-- waits for a merge, so those get every other step.
CREATE FUNCTION discards_step() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_start uuid := gen_random_uuid();
    v_owner uuid := coalesce(
        (SELECT owner_id FROM discards WHERE merges_into IS NOT NULL AND (SELECT random()) < 0.5 ORDER BY random() LIMIT 1),
        (SELECT owner_id FROM discards WHERE owner_id >= v_start ORDER BY 1 LIMIT 1),
        (SELECT owner_id FROM discards ORDER BY 1 LIMIT 1));
    v_account uuid := (SELECT merges_into FROM discards WHERE owner_id = v_owner AND slot = '');
BEGIN
    IF v_owner IS NOT NULL THEN
        PERFORM lock_vaults(v_owner, v_account);
        -- It may have begun to merge while we waited.
        PERFORM discards_advance(v_owner)
        WHERE v_account IS NOT DISTINCT FROM (SELECT merges_into FROM discards WHERE owner_id = v_owner AND slot = '');
    END IF;
    RETURN v_owner IS NOT NULL;
END $$;
