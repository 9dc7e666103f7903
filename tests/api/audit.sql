-- Recounts what the server counts as it goes. Each row is a fault.
WITH named AS (
    SELECT owner_id, sha256, count(DISTINCT (slot, version)) AS refs
    FROM versions, unnest(hashes) sha256 WHERE sha256 IS NOT NULL GROUP BY 1, 2),
held AS (
    SELECT owner_id, sha256, count(*) AS holds
    FROM (SELECT owner_id, base AS sha256 FROM contents WHERE base IS NOT NULL
          UNION ALL SELECT owner_id, sha256 FROM upload_holds) holders GROUP BY 1, 2)
SELECT CASE WHEN c.refs IS NULL THEN 'content is missing'
            WHEN n.refs IS NULL AND h.holds IS NULL THEN 'content is orphaned'
            ELSE 'content is miscounted' END, owner_id
FROM contents c FULL JOIN named n USING (owner_id, sha256) FULL JOIN held h USING (owner_id, sha256)
WHERE (c.refs, c.holds) IS DISTINCT FROM (coalesce(n.refs, 0), coalesce(h.holds, 0))
   OR c.refs + c.holds = 0
UNION ALL
SELECT 'a piece is orphaned', owner_id FROM pieces LEFT JOIN contents c USING (owner_id, sha256)
WHERE c.size IS NULL OR c.base IS NOT NULL
UNION ALL
SELECT 'a delta is based on a delta', c.owner_id
FROM contents c JOIN contents b ON (b.owner_id, b.sha256) = (c.owner_id, c.base)
WHERE b.base IS NOT NULL
UNION ALL
SELECT 'conflicts are miscounted', owner_id FROM slots s
WHERE conflicts <> (SELECT count(*) FROM versions
                    WHERE owner_id = s.owner_id AND slot = s.name AND conflict)
UNION ALL
SELECT 'usage does not add up', id FROM vaults
WHERE used_bytes <> (SELECT coalesce(sum(charge), 0) FROM contents WHERE owner_id = id AND refs > 0)
                  + (SELECT coalesce(sum(row_bytes), 0) FROM versions WHERE owner_id = id)
