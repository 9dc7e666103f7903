-- Offers: the last values that a device saw of a player whom the server has lost, for a new player.
-- Devices can also send that player's updates again, one by one. So an offer says which updates its
-- values include, and each of those counts in only one of the two ways.
--
-- A stat's `offered` has, for each lost player, [when the value was seen, the value]. jsonb compares
-- arrays element by element, so the greater of two is the later.

-- What a stat_item has of its offer, as `offered` would hold it. Null for any other item.
CREATE FUNCTION item_offered(p_item stat_item) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT CASE p_item.operation WHEN 'offer' THEN jsonb_build_object(
        p_item.offer ->> 'of', jsonb_build_array(p_item.offer -> 'seen_ms', p_item.operand)) END
$$;

-- The operation that an item stands for, which decides how its stat merges. Null if unknown.
CREATE FUNCTION item_operation(p_item stat_item) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE p_item.operation WHEN 'offer' THEN p_item.offer ->> 'operation' ELSE p_item.operation END
$$;

-- The later offer of each lost player. A stat remembers 16 of them.
CREATE FUNCTION offers_join(p_one jsonb, p_other jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF p_one IS NULL OR p_other IS NULL THEN
        RETURN coalesce(p_one, p_other);
    END IF;
    RETURN (SELECT jsonb_object_agg(key, later) FROM (
                SELECT key, greatest(p_one -> key, p_other -> key) AS later
                FROM jsonb_object_keys(p_one || p_other) key ORDER BY later DESC LIMIT 16) kept);
END $$;

-- What a sum of two values would count twice: the earlier offer of each player that both hold.
CREATE FUNCTION offers_overlap(p_one jsonb, p_other jsonb, p_start numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(sum((least(value, p_other -> key) -> 1)::numeric - p_start), 0)
    FROM jsonb_each(p_one) WHERE p_other ? key
$$;

-- A lost player's value joins the stat as in a merge, unless the stat has had that value from
-- them already, or a later one.
CREATE FUNCTION offer_result(p_stat stats, p_rule stat_rules, p_offer stat_item) RETURNS numeric
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_stat.value IS NULL THEN p_offer.operand
                WHEN offers_join(p_stat.offered, item_offered(p_offer)) = p_stat.offered
                     OR p_stat.offered -> (p_offer.offer ->> 'of') -> 1 = to_jsonb(p_offer.operand) THEN p_stat.value
                ELSE combine(rule, p_stat.value, p_offer.operand) - CASE rule
                     WHEN 'sum' THEN start + offers_overlap(p_stat.offered, item_offered(p_offer), start)
                     ELSE 0 END END
    FROM merge_rule(p_rule, operations_join(p_stat.operation, item_operation(p_offer))) rule,
         coalesce(p_rule.standard, 0) start
$$;

-- p_name is the start of a player's id, if the library chose it.
CREATE FUNCTION is_player_kept(p_name text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_name !~ '^[0-9a-f]{8}-[0-9a-f]{4}$' THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM players WHERE id BETWEEN (p_name || repeat('0', 20))::uuid
                                                    AND (p_name || repeat('f', 20))::uuid);
END $$;

-- Moves the marks past the updates that an offer includes, so that none is applied later. It does
-- nothing, and returns false, if one has counted already, other than in an offer of the same player.
CREATE FUNCTION offer_claim(p_player uuid, p_offer offer_request) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    v_known uuid[] := ARRAY(SELECT id FROM progress_series WHERE id = ANY (p_offer.series) ORDER BY id FOR UPDATE);
BEGIN
    IF p_offer.series IS NULL OR is_player_kept(p_offer.player) OR EXISTS (
        SELECT FROM unnest(p_offer.series, p_offer.marks) included (id, mark) JOIN progress_series s USING (id)
        WHERE least(s.mark, included.mark) > s.offered_mark OR s.offer_of <> p_offer.player) THEN
        RETURN false;
    END IF;
    WITH items AS (
        SELECT n, array_agg(times) AS times, array_agg(operand) AS operands
        FROM unnest(p_offer.item_places, p_offer.item_times, p_offer.item_operands) item (n, times, operand)
        GROUP BY n),
    included AS (
        SELECT DISTINCT ON (id) *
        FROM unnest(p_offer.series, p_offer.marks, p_offer.firsts) WITH ORDINALITY series (id, mark, first, n)
             LEFT JOIN items USING (n)
        ORDER BY id, mark DESC, first),
    moved AS (
        UPDATE progress_series s
        SET (mark, offered_mark, first, stat_times, stat_operands) = (i.mark, i.mark, i.first, i.times, i.operands)
        FROM included i WHERE s.id = i.id AND (i.mark, i.first IS NOT NULL) > (s.mark, s.first IS NOT NULL))
    -- If another player has just added one of these, this fails, and undoes the call.
    INSERT INTO progress_series
    SELECT id, p_player, mark, now_ms(), first, 0, times, operands, no_outcome(), p_offer.player, mark
    FROM included WHERE id NOT IN (SELECT unnest(v_known));
    PERFORM series_trim(p_player);
    RETURN true;
END $$;

-- Gives each of a request's offers what its stat_item needs. Unless the offer's updates can be
-- claimed, a value that would be added to a stat is left out, by making its `times` 0.
CREATE FUNCTION offers_prepare(p_me caller, p_updates updates, p_offer offer_request, INOUT times integer[],
                               OUT offers jsonb[])
LANGUAGE plpgsql AS $$
DECLARE
    v_is_claimed boolean := offer_claim(p_me.owner_id, p_offer);
    v_rule stat_rules;
BEGIN
    offers := array_fill(NULL::jsonb, ARRAY[cardinality(times)]);
    FOR i IN 1 .. cardinality(times) LOOP
        CONTINUE WHEN p_updates.stat_operations[i] <> 'offer';
        offers[i] := jsonb_build_object('of', coalesce(p_offer.player, ''), 'operation', p_offer.stat_operations[i],
                                        'seen_ms', coalesce(p_offer.stat_seen_ms[i], 0));
        SELECT * INTO v_rule FROM stat_rules WHERE game = p_me.game AND name = p_updates.stat_names[i];
        IF NOT v_is_claimed AND merge_rule(v_rule, p_offer.stat_operations[i]) = 'sum' THEN
            times[i] := 0;
        END IF;
    END LOOP;
END $$;
