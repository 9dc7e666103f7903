-- Updates that arrive before the game document defines their achievement or, in a strict game, their
-- stat: a new build can reach players first. Those of a series wait, and apply once it is defined.

-- Updates of one operation share a row, and a `set` makes those before it needless. Of two offers
-- of one player, the later stays.
CREATE FUNCTION waiting_add(p_player uuid, p_name text, p_item stat_item) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM waiting_updates WHERE p_item.operation = 'set' AND player_id = p_player AND name = p_name
        AND scope = p_item.scope AND operation <> 'unlock' AND made_ms <= p_item.made_ms;
    INSERT INTO waiting_updates AS w
    VALUES (p_player, p_name, p_item.scope, p_item.operation, p_item.operand, p_item.times, p_item.made_ms,
            coalesce(p_item.offer ->> 'of', ''), p_item.offer)
    ON CONFLICT (player_id, name, scope, operation, offer_of) DO UPDATE
    SET operand = CASE w.operation WHEN 'set' THEN w.operand ELSE operate(w.operation, w.operand, p_item.operand) END,
        times = least(w.times + p_item.times, 10000), made_ms = greatest(w.made_ms, p_item.made_ms),
        offer = p_item.offer
    WHERE w.offer IS NULL OR (p_item.offer -> 'seen_ms', p_item.operand) > (w.offer -> 'seen_ms', w.operand);
$$;

-- Refuses the call, or keeps the item and returns its entry for `refused`: see item_refuse().
CREATE FUNCTION update_defer(p_me caller, p_name text, p_item stat_item, p_place text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_pointer text := CASE p_item.operation WHEN 'unlock' THEN '/unlock/' ELSE '/stats/' END || p_item.number - 1;
    v_fault text := format(CASE p_item.operation WHEN 'unlock' THEN 'the game document has no achievement "%s"'
                           ELSE 'the stat "%s" is not defined, and the game is strict' END, p_name);
BEGIN
    IF p_place IS NOT NULL OR (SELECT count(*) >= 200 AND bool_and((name, scope, offer_of)
                                   <> (p_name, p_item.scope, coalesce(p_item.offer ->> 'of', '')))
                               FROM waiting_updates WHERE player_id = p_me.owner_id) THEN
        RETURN item_refuse(p_place, v_pointer, v_fault);
    END IF;
    PERFORM waiting_add(p_me.owner_id, p_name, p_item);
    RETURN item_refuse(NULL, v_pointer, v_fault || '. The server keeps this until it is defined',
                       p_item.times, 'not_defined');
END $$;

-- Applies those that are defined now, through the game's rules.
CREATE FUNCTION waiting_apply(p_player uuid, p_game text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_updates updates;
    v_times integer[];
    v_made_ms bigint[];
    v_offers jsonb[];
BEGIN
    IF NOT EXISTS (SELECT FROM waiting_updates WHERE player_id = p_player) THEN
        RETURN;
    END IF;
    WITH taken AS (
        DELETE FROM waiting_updates w WHERE player_id = p_player AND CASE operation
            WHEN 'unlock' THEN (SELECT true FROM achievements WHERE game = p_game AND id = w.name)
            ELSE NOT is_strict(p_game) OR (SELECT true FROM stat_rules WHERE game = p_game AND name = w.name) END
        RETURNING *)
    SELECT array_agg(name), array_agg(scope), array_agg(operation), array_agg(operand::text), array_agg(times),
           array_agg(made_ms), array_agg(offer), (SELECT array_agg(name) FROM taken WHERE operation = 'unlock')
    INTO v_updates.stat_names, v_updates.stat_scopes, v_updates.stat_operations, v_updates.stat_operands, v_times,
         v_made_ms, v_offers, v_updates.unlocks
    FROM (SELECT * FROM taken WHERE operation <> 'unlock' ORDER BY made_ms, operation DESC) stats;
    PERFORM progress_apply(ROW(p_player, p_game, NULL, NULL, false)::caller, v_updates, NULL, v_times, v_made_ms,
                           v_offers);
END $$;
