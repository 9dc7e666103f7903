-- What a running server asks about itself.

CREATE FUNCTION metrics_authorize(p_credential credential) RETURNS reply
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM authenticate_metrics(p_credential);
    RETURN answer(204);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- What --max-storage limits: all that counts in any quota, and unfinished uploads. Unlike the size
-- of the database's files, it falls as soon as something is purged.
CREATE FUNCTION storage_used() RETURNS bigint
LANGUAGE sql STABLE SET enable_seqscan = on AS $$
    SELECT ((SELECT coalesce(sum(used_bytes + uploaded_bytes), 0) FROM vaults)
          + (SELECT coalesce(sum(received), 0) FROM uploads WHERE NOT finished))::bigint
$$;
