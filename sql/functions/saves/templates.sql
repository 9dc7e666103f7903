-- Templates are the slots of a game's own vault, written through the same path as a player's.

CREATE FUNCTION template_find(p_game_vault uuid, p_name text) RETURNS versions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_template versions := version_lookup(p_game_vault, p_name, NULL);
BEGIN
    IF v_template.deleted IS NOT FALSE THEN
        PERFORM refuse('template_not_found',
                       format('There is no template "%s". GET /v1/templates lists them.', p_name));
    END IF;
    RETURN v_template;
END $$;

-- The same, for a write: the template can't change until that write ends.
CREATE FUNCTION template_hold(p_owner uuid, p_name text) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_game_vault uuid := (game_of(p_owner)).vault_id;
BEGIN
    IF v_game_vault = p_owner THEN
        PERFORM refuse('invalid_link', 'A template can''t link to a template. Use "from" to copy one.');
    END IF;
    PERFORM lock_vault_shared(v_game_vault);
    RETURN template_find(v_game_vault, p_name);
END $$;

CREATE FUNCTION shared_paths(p_version versions) RETURNS SETOF text
LANGUAGE sql IMMUTABLE AS $$
    SELECT path FROM unnest(p_version.paths, p_version.shared) f (path, shared) WHERE shared
$$;

-- A version's hashes and sizes, with those of its links taken from the template as it is now.
CREATE FUNCTION links_follow(p_version versions, OUT template_rev text, OUT owner_id uuid,
                             OUT hashes bytea[], OUT sizes bigint[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_template versions := template_find((game_of(p_version.owner_id)).vault_id, p_version.template);
    v_paths text[] COLLATE "C" := v_template.paths;
    v_hashes bytea[] := v_template.hashes;
    v_sizes bigint[] := v_template.sizes;
    v_own_paths text[] COLLATE "C" := p_version.paths;
    v_at integer := 1;
BEGIN
    template_rev := v_template.rev;
    owner_id := v_template.owner_id;
    hashes := p_version.hashes;
    sizes := p_version.sizes;
    -- Both lists are sorted by path.
    FOR i IN 1 .. cardinality(v_own_paths) LOOP
        CONTINUE WHEN hashes[i] IS NOT NULL;
        WHILE v_paths[v_at] < v_own_paths[i] LOOP
            v_at := v_at + 1;
        END LOOP;
        hashes[i] := v_hashes[v_at];
        sizes[i] := v_sizes[v_at];
    END LOOP;
END $$;

-- A player's copy of a template: its own copy of the unshared files, and links to the shared ones.
CREATE FUNCTION template_instance(p_owner uuid, p_name text) RETURNS versions
LANGUAGE plpgsql AS $$
DECLARE
    v_copy versions := template_hold(p_owner, p_name);
BEGIN
    PERFORM refuse_if_damaged(v_copy);
    v_copy := version_unpaged(v_copy);
    SELECT array_agg(CASE WHEN shared IS NOT TRUE THEN hash END ORDER BY n),
           array_agg(CASE WHEN shared IS NOT TRUE THEN size END ORDER BY n),
           CASE WHEN bool_or(shared) THEN p_name END
    INTO v_copy.hashes, v_copy.sizes, v_copy.template
    FROM unnest(v_copy.hashes, v_copy.sizes, v_copy.shared) WITH ORDINALITY f (hash, size, shared, n);
    PERFORM content_copy(v_copy.owner_id, p_owner, v_copy.hashes);
    RETURN v_copy;
END $$;

-- Checks the `shared` entries of a manifest, and returns the template that they link to. In a
-- template they have content. In a player's slot they have none, and keep the base's template.
CREATE FUNCTION links_check(p_next versions, p_base versions, p_head versions) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    v_is_template boolean := (game_of(p_next.owner_id)).vault_id = p_next.owner_id;
    v_name text := coalesce(p_base.template, p_head.template);
BEGIN
    PERFORM refuse('invalid_link', format(CASE
        WHEN v_is_template THEN 'The shared file "%s" needs content: give it a part or a sha256.'
        ELSE 'The file "%s" is a link, so it takes no part or sha256; to change it, drop "shared".'
        END, path))
    FROM unnest(p_next.paths, p_next.hashes, p_next.shared) f (path, hash, shared)
    WHERE shared AND (hash IS NULL) = v_is_template;
    IF v_is_template THEN
        RETURN NULL;
    END IF;

    PERFORM refuse('invalid_link', format(
        'The file "%s" is not shared by a template that this slot links to. Send its content.', path))
    FROM (SELECT shared_paths(p_next)
          EXCEPT
          SELECT shared_paths(template_hold(p_next.owner_id, v_name)) WHERE v_name IS NOT NULL) f (path);
    RETURN v_name;
END $$;

-- Called when a head with shared files is replaced: a template must keep those that are linked to.
CREATE FUNCTION links_protect(p_old versions, p_new versions) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    v_dropped text[] := ARRAY(SELECT shared_paths(p_old) EXCEPT SELECT shared_paths(p_new));
    v_game text := (SELECT id FROM games WHERE vault_id = p_old.owner_id);
BEGIN
    PERFORM refuse('shared_file_in_use', format(
        'Players'' saves link to the shared file "%s", so the template must stay, and keep sharing it.', path))
    FROM versions v, shared_paths(v) path
    WHERE v_game IS NOT NULL AND v_dropped <> '{}' AND v.template = p_old.slot
      AND (SELECT game FROM vaults WHERE id = v.owner_id) = v_game AND path = ANY (v_dropped);
END $$;

CREATE FUNCTION template_list(p_credential credential, p_limit integer, p_after text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_owner uuid;
BEGIN
    v_owner := (game_find((authenticate(p_credential)).game)).vault_id;
    RETURN answer(200, (
        SELECT page_of('templates', array_agg(item), array_agg(name), p_limit)
        FROM (SELECT name, version_json(version_lookup(v_owner, name, NULL), true) AS item FROM slots
              WHERE owner_id = v_owner AND name > coalesce(p_after, '') AND deleted_at IS NULL
              ORDER BY name LIMIT p_limit + 1) page));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;
