-- The bases of a batch's deltas: those that are the caller's own, whole, and small.
CREATE FUNCTION delta_base_batch(p_players uuid[], p_secret_hashes bytea[], p_hashes bytea[])
RETURNS TABLE (number integer, sha256 bytea, size bigint, frame bytea)
LANGUAGE sql STABLE AS $$
    SELECT number, sha256, size, frame FROM fresh_callers(p_players, p_secret_hashes) me, LATERAL (
        SELECT sha256, size, frame FROM contents
        WHERE owner_id = me.owner_id AND sha256 = p_hashes[number] AND base IS NULL AND size <= piece_bytes()
          AND octet_length(frame) <= 131072 AND NOT damaged OFFSET 0) content
$$;
