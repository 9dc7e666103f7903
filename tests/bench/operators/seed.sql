-- Adds :players players to :'game', who joined over the last 90 days. Their saves are copies of the
-- two versions that the player :'model' wrote through the API. Every tenth is on :'bad_build'.
SET search_path = saveslot;
SET timezone = 'UTC';
SET work_mem = '256MB';
-- The rows are consistent as they are made, so foreign keys needn't be checked.
SET session_replication_role = replica;
BEGIN;

CREATE TEMPORARY TABLE seed AS
SELECT n, md5(n::text)::uuid AS id, md5('session ' || n)::uuid AS session_id, created_at,
       created_at + (now() - created_at) * random() AS seen_at,
       (ARRAY['Pixel', 'Gloom', 'Void', 'Moth', 'Ember', 'Frost', 'Turbo'])[n % 7 + 1]
           || (ARRAY['Newt', 'Badger', 'Turnip', 'Knight', 'Otter'])[n % 5 + 1] || n AS handle,
       (ARRAY['Handheld', 'Desktop', 'Laptop'])[n % 3 + 1] AS device,
       n % 3 = 0 AS has_quick_save, floor(exp(random() * 10))::bigint AS kills,
       1 + floor(random() * random() * 60)::integer AS floor
FROM generate_series(1, :players) n,
     LATERAL (SELECT now() - (1 - n / (:players + 1.0)) * interval '90 days') joined (created_at)
ORDER BY id;

CREATE TEMPORARY TABLE seed_versions AS
SELECT v.*, name, c.charge FROM versions v JOIN contents c ON c.owner_id = v.owner_id AND sha256 = hashes[1],
     unnest(ARRAY['campaign', 'quick']) name
WHERE v.owner_id = :'model' AND (name = 'campaign' OR version = 1) ORDER BY name, version;
ANALYZE seed, seed_versions;

INSERT INTO vaults (id, game, used_bytes, saves)
SELECT id, :'game', (SELECT used_bytes FROM vaults WHERE id = :'model')
           + has_quick_save::integer * (SELECT row_bytes FROM seed_versions WHERE name = 'quick'),
       2 + has_quick_save::integer FROM seed;

INSERT INTO players (id, game, created_at, display_name, display_key, external_id, username, username_key,
                     password_hash)
SELECT id, :'game', created_at, named, lower(named), CASE WHEN n % 4 = 1 THEN 'store:' || 7000000000 + n END,
       email, email, CASE WHEN email IS NOT NULL THEN 'no password matches this' END
FROM seed, LATERAL (SELECT CASE WHEN n % 5 <> 4 THEN handle END AS named,
                           CASE WHEN n % 3 = 1 THEN lower(handle) || '@example.com' END AS email) names;

-- The first release's schema has no such table.
SELECT to_regclass('search_phrases') IS NOT NULL AS has_search \gset
\if :has_search
SELECT set_config('search_path', 'saveslot, ' || min(nspname), true) FROM pg_namespace
WHERE nspname LIKE 'saveslot\_code\_%' \gset
INSERT INTO search_phrases
SELECT DISTINCT id, phrase, game
FROM players, unnest(ARRAY[display_key, username_key, external_id]) name, search_phrases_of(name) phrase
WHERE game = :'game' ON CONFLICT DO NOTHING;
\endif

INSERT INTO sessions (player_id, id, game, key_hash, device, created_at)
SELECT id, session_id, :'game', sha256(uuid_send(id)), device, created_at FROM seed;

INSERT INTO tokens (player_id, secret_hash, session_id, game, device, last_seen, renew_at, expires_at)
SELECT id, sha256(uuid_send(session_id)), session_id, :'game', device, seen_at, seen_at,
       seen_at + interval '90 days' FROM seed;

INSERT INTO slots (owner_id, name, head, previous, last_version, written_at, needs_packing)
SELECT id, name, head, nullif(head - 1, 0), head, seen_at, false
FROM seed, LATERAL (SELECT 'campaign', 2 UNION ALL SELECT 'quick', 1 WHERE has_quick_save) s (name, head);

INSERT INTO versions (owner_id, slot, version, rev, parent, saved_at, session_id, device, label, format, build,
                      playtime, meta, paths, hashes, sizes, deleted, permadeath, pinned, conflict, side, origin,
                      row_bytes)
SELECT s.id, name, version, rev, parent, CASE version WHEN 1 THEN created_at ELSE seen_at END, s.session_id,
       s.device, 'Floor ' || floor, format, CASE WHEN version = 2 AND n % 10 = 0 THEN :'bad_build' ELSE build END,
       floor * 600 * version, meta, paths, hashes, sizes, false, false, false, false, false, 1, row_bytes
FROM seed s, seed_versions v WHERE name = 'campaign' OR has_quick_save;

INSERT INTO contents (owner_id, sha256, size, charge, refs, holds, packable, frame)
SELECT id, hashes[1], sizes[1], charge, 1 + (version = 1 AND has_quick_save)::integer, 0, false, frame
FROM seed, (SELECT hashes, sizes, version, v.charge, frame FROM seed_versions v JOIN contents c
            ON c.owner_id = v.owner_id AND sha256 = hashes[1] WHERE name = 'campaign' OFFSET 0) saved;

INSERT INTO stats (player_id, name, scope, value, created_at, changed_at)
SELECT id, name, '', value, created_at, seen_at
FROM seed, LATERAL (VALUES ('deepest_floor', floor), ('kills', kills)) s (name, value);

INSERT INTO scores (player_id, board, period, sort_key, reached_at, hidden, parts)
SELECT s.id, number, coalesce(date_trunc(nullif(period_unit, ''), seen_at), 'epoch'), sign * value, seen_at, false,
       CASE WHEN period_unit <> '' THEN jsonb_build_object('', value) END
FROM seed s, leaderboards b, LATERAL (SELECT CASE stat WHEN 'kills' THEN kills ELSE floor END) v (value)
WHERE b.game = :'game' AND (period_unit = '' OR seen_at > now() - interval '14 days');

WITH unlocked AS (
    INSERT INTO unlocks SELECT id, achievement, seen_at
    FROM seed, LATERAL (VALUES ('first_light', floor >= 2), ('slayer', kills >= 5000)) a (achievement, holds)
    WHERE holds RETURNING achievement)
INSERT INTO tallies AS t (game, achievement, shard, count)
SELECT :'game', achievement, 0, count(*) FROM unlocked GROUP BY achievement
UNION ALL SELECT :'game', '', 0, :players
ON CONFLICT (game, achievement, shard) DO UPDATE SET count = t.count + excluded.count;

INSERT INTO audit_entries (at, key_name, game, action, player_id, target)
SELECT created_at, 'shop back end', :'game', 'POST /v1/admin/games/{game}/sessions', id,
       '/v1/admin/games/' || :'game' || '/sessions'
FROM seed WHERE n % 4 = 1 ORDER BY n;

DELETE FROM surveys WHERE game = :'game';
INSERT INTO surveys (game, day, as_of, players, slots, saves, stored_bytes, conflicts, stats)
SELECT :'game', day, least(day + 1, now()), players, players * 4 / 3, players * 7 / 3,
       players * (SELECT used_bytes FROM vaults WHERE id = :'model'), 0, CASE WHEN day < current_date THEN '{}' ELSE (
           SELECT jsonb_build_object('kills', jsonb_build_object('total', sum(kills), 'players', count(*)),
                                     'deepest_floor', jsonb_build_object('total', max(floor), 'players', count(*)))
           FROM seed) END
FROM (SELECT created_at::date AS day, sum(count(*)) OVER (ORDER BY created_at::date) AS players
      FROM seed GROUP BY 1) days;

COMMIT;
VACUUM (ANALYZE, INDEX_CLEANUP OFF);
CHECKPOINT;
