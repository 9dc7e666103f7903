-- A player's export, a short call at a time, so that a slow reader holds no transaction open.

-- It authenticates as a write does, since that records an operator's call in the audit log.
CREATE FUNCTION export_admit(p_credential credential, OUT problem text, OUT owner_id uuid)
LANGUAGE plpgsql AS $$
BEGIN
    owner_id := (authenticate_despite_ban(p_credential, true)).owner_id;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
END $$;

-- All that isn't a save, as JSON documents. No hash of any secret is among them.
CREATE FUNCTION export_documents(p_player uuid) RETURNS TABLE (name text, body text, modified bigint)
LANGUAGE sql STABLE AS $$
    SELECT name, body, extract(epoch FROM now())::bigint
    FROM (SELECT 'profile', json_join(profile_json(id), json_build_object(
                     'external_id', external_id, 'identities', identities_json(id))::text)
          FROM players WHERE id = p_player
          UNION ALL
          SELECT 'sessions', '{"sessions":' || coalesce(json_agg(shown), '[]') || '}'
          FROM (SELECT id, device, rfc3339(created_at) AS created_at, rfc3339(last_seen) AS last_seen,
                       last_refused FROM live_sessions(p_player)) shown
          UNION ALL
          SELECT * FROM progress_export(p_player)) documents (name, body)
$$;

-- The next version that the caller may see: by slot, newest first. The first row describes it, and
-- each of the others locates one of its files, with its compressed size if it is long. No rows: there are no more.
CREATE FUNCTION export_next_version(p_credential credential, p_slot text, p_before integer)
RETURNS TABLE (problem text, slot text, version integer, body text, modified bigint, path text,
               owner_id uuid, sha256 bytea, size bigint, charge bigint)
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_slot text COLLATE "C" := p_slot;
    v_before integer := p_before;
    v_found record;
    v_version versions;
    v_template_owner uuid;
BEGIN
    v_me := authenticate_despite_ban(p_credential, false);
    LOOP
        SELECT v AS kept, s.head INTO v_found
        FROM slots s, LATERAL (
            SELECT v FROM versions v
            WHERE v.owner_id = s.owner_id AND v.slot = s.name AND v.version < v_before
              AND (NOT v.deleted OR v.version = s.head) AND NOT is_hidden(v, s.head, v_me)
            ORDER BY v.version DESC LIMIT 1) newest
        WHERE s.owner_id = v_me.owner_id AND s.name = v_slot;
        EXIT WHEN FOUND;
        SELECT s.name, 2147483647 INTO v_slot, v_before FROM slots s
        WHERE s.owner_id = v_me.owner_id AND s.name > v_slot ORDER BY s.name LIMIT 1;
        IF NOT FOUND THEN
            RETURN;
        END IF;
    END LOOP;

    v_version := v_found.kept;
    v_version := version_unpaged(v_version);
    slot := v_version.slot;
    version := v_version.version;
    modified := extract(epoch FROM v_version.saved_at);
    body := json_join(version_json(v_version, true), '{"head":' || (version = v_found.head) || '}');
    IF v_version.template IS NOT NULL THEN
        SELECT l.owner_id, l.hashes, l.sizes INTO v_template_owner, v_version.hashes, v_version.sizes
        FROM links_follow(v_version) l;
    END IF;
    RETURN NEXT;
    RETURN QUERY
    SELECT NULL, NULL, NULL::integer, NULL, NULL::bigint, f.path COLLATE "default",
           holder, f.hash, f.size, CASE WHEN f.size > piece_bytes() THEN (
               SELECT c.charge FROM contents c WHERE c.owner_id = holder AND c.sha256 = f.hash) END
    FROM unnest(v_version.paths, v_version.hashes, v_version.sizes, v_version.shared)
         f (path, hash, size, shared),
         coalesce(CASE WHEN f.shared THEN v_template_owner END, v_me.owner_id) holder;
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    problem := SQLERRM;
    RETURN NEXT;
END $$;
