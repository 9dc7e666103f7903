-- Naming, finding and showing versions. A ref is a version's number, its rev, or 'head'.

CREATE FUNCTION random_tag() RETURNS bigint
LANGUAGE sql AS $$ SELECT (random() * 4503599627370496)::bigint $$;

-- The random part keeps a rev from repeating after the database is restored from a backup.
CREATE FUNCTION new_rev(p_version integer) RETURNS text
LANGUAGE sql AS $$ SELECT p_version::text || '-' || lpad(to_hex(random_tag() & 4294967295), 8, '0') $$;

-- Null for 'head', and 0 for what can't be a version.
CREATE FUNCTION ref_number(p_ref text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN CASE WHEN p_ref ~ '^[0-9]{1,9}(-|$)' THEN split_part(p_ref, '-', 1)::integer
                WHEN p_ref <> 'head' THEN 0 END;
END $$;

CREATE FUNCTION is_named(p_version versions, p_refs text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(ARRAY[p_version.rev, p_version.version::text] && p_refs, false)
$$;

-- Null for no such version. A null ref is the head, which may be a tombstone.
CREATE FUNCTION version_lookup(p_owner uuid, p_slot text, p_ref text) RETURNS versions
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_ref IS NULL OR p_ref = 'head' THEN
        RETURN (SELECT v FROM versions v WHERE owner_id = p_owner AND slot = p_slot
                AND version = (SELECT head FROM slots WHERE owner_id = p_owner AND name = p_slot));
    END IF;
    RETURN (SELECT v FROM versions v WHERE owner_id = p_owner AND slot = p_slot
            AND version = ref_number(p_ref) AND p_ref IN (rev, version::text));
END $$;

-- What is known of a version that was removed; all null if this server never had it.
CREATE FUNCTION retired_find(p_owner uuid, p_slot text, p_ref text,
                             OUT rev text, OUT playthrough text, OUT is_purged boolean)
LANGUAGE sql STABLE AS $$
    SELECT rev, playthrough_id(playthrough, owner_id, origin), is_purged
    FROM retired_revs, unnest(revs, former_revs) r (rev, former_rev)
    WHERE owner_id = p_owner AND slot = p_slot AND last_version >= ref_number(p_ref)
      AND p_ref IN (rev, split_part(rev, '-', 1), former_rev)
    ORDER BY last_version LIMIT 1
$$;

CREATE FUNCTION refuse_no_slot(p_slot text) RETURNS void
LANGUAGE sql AS $$ SELECT refuse('slot_not_found', format('There is no save in slot "%s".', p_slot)) $$;

-- A permadeath run shows its player only the head and the open conflicts.
CREATE FUNCTION is_hidden(p_version versions, p_head integer, p_me caller) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT p_version.permadeath AND p_version.version <> p_head AND NOT p_version.conflict
           AND NOT p_me.is_operator
$$;

-- A version that the caller may read, or a refusal that says why there is none.
CREATE FUNCTION version_find(p_me caller, p_slot text, p_ref text) RETURNS versions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_found versions := version_lookup(p_me.owner_id, p_slot, p_ref);
    v_head integer;
BEGIN
    IF NOT v_found.deleted AND (p_ref IS NULL OR NOT v_found.permadeath) THEN
        RETURN v_found;
    END IF;

    SELECT head INTO v_head FROM slots WHERE owner_id = p_me.owner_id AND name = p_slot;
    IF NOT FOUND OR ref_number(p_ref) IS NULL AND v_found.deleted THEN
        PERFORM refuse_no_slot(p_slot);
    ELSIF (v_found.rev IS NULL OR v_found.ended_at IS NOT NULL AND NOT p_me.is_operator)
          AND has_ended(p_me.owner_id, p_slot, playthrough_at(p_me.owner_id, p_slot, p_ref)) THEN
        PERFORM refuse('version_gone', format('Version %s of slot "%s" is of a run that has ended.',
                                              p_ref, p_slot), '{"ended":true}');
    ELSIF v_found.deleted OR (retired_find(p_me.owner_id, p_slot, p_ref)).rev IS NOT NULL THEN
        PERFORM refuse('version_gone', format('Version %s of slot "%s" is no longer kept. The '
            'slot''s list of versions shows those that are.', p_ref, p_slot));
    ELSIF v_found.rev IS NULL THEN
        PERFORM refuse('version_not_found', format('The server has never had version %s of slot '
            '"%s". If this device has it, send it again.', p_ref, p_slot));
    ELSIF is_hidden(v_found, v_head, p_me) THEN
        PERFORM refuse('permadeath', 'A permadeath slot shows only its head and open conflicts.');
    END IF;
    RETURN v_found;
END $$;

CREATE FUNCTION sizes_sum(p_sizes bigint[]) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_size bigint;
    v_total bigint := 0;
BEGIN
    FOREACH v_size IN ARRAY p_sizes LOOP
        v_total := v_total + v_size;
    END LOOP;
    RETURN v_total;
END $$;

-- Most saves are one file, which spares the call.
CREATE FUNCTION total_size(p_sizes bigint[]) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE cardinality(p_sizes) WHEN 1 THEN p_sizes[1] ELSE sizes_sum(p_sizes) END $$;

-- The members of a version's JSON object, but for its files. Only links need the last two looked up.
CREATE FUNCTION version_members(p_version versions, p_sizes bigint[], p_template_rev text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '"slot":' || json_text(p_version.slot)
        || ',"version":' || p_version.version::text
        || ',"rev":"' || p_version.rev
        || '","parent":' || json_text(p_version.parent)
        || ',"playthrough":"' || playthrough_of(p_version)
        || '","saved_at":"' || rfc3339(p_version.saved_at)
        || '","device":' || json_text(p_version.device)
        || ',"label":' || json_text(p_version.label)
        || ',"format":' || p_version.format::text
        || ',"build":' || json_text(p_version.build)
        || ',"playtime":' || coalesce(p_version.playtime::text, 'null')
        || ',"progress":' || coalesce(p_version.progress::text, 'null')
        || ',"played_at":' || json_text(rfc3339(coalesce(p_version.played_at, p_version.played_at_by_age)))
        || ',"meta":' || p_version.meta::text
        || ',"size":' || coalesce(p_version.total_bytes, total_size(p_sizes))::text
        || ',"pinned":' || p_version.pinned::text
        || ',"permadeath":' || p_version.permadeath::text
        || ',"conflict":' || p_version.conflict::text
        || ',"deleted":' || p_version.deleted::text
        || ',"ancestor":' || json_text(CASE WHEN p_version.conflict AND NOT p_version.permadeath
                                            THEN p_version.ancestor END)
        || ',"template":' || json_text(p_version.template)
        || ',"template_rev":' || json_text(p_template_rev)
        || coalesce(',"ended_at":"' || rfc3339(p_version.ended_at) || '"', '')
$$;

-- With p_with_files, it lists the files. Links show the template's files as they are now.
CREATE FUNCTION version_json(p_version versions, p_with_files boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_template_rev text;
    v_paths text[] := p_version.paths;
    v_hashes bytea[] := p_version.hashes;
    v_sizes bigint[] := p_version.sizes;
    v_attributes text[] := p_version.attributes;
    v_modified_us bigint[] := p_version.modified_us;
    v_files text[];
BEGIN
    IF p_version.template IS NOT NULL THEN
        SELECT template_rev, hashes, sizes INTO v_template_rev, v_hashes, v_sizes
        FROM links_follow(p_version);
    END IF;
    FOR i IN 1 .. CASE WHEN p_with_files THEN cardinality(v_paths) ELSE 0 END LOOP
        v_files[i] := file_json(v_paths[i], v_hashes[i], v_sizes[i], p_version.shared[i], v_attributes[i],
                                v_modified_us[i]);
    END LOOP;
    RETURN '{' || version_members(p_version, v_sizes, v_template_rev) || CASE
        WHEN NOT p_with_files THEN ''
        WHEN p_version.pages IS NULL THEN files_members(p_version, array_to_string(v_files, ','))
        ELSE paged_files_members(p_version, NULL) END || '}';
END $$;

-- The same for a write's reply, which is stored with its idempotency key. In place of a long list
-- it has a mark that JSON can't hold, until files_fill(). A save of one file spares the call.
CREATE FUNCTION written_json(p_version versions) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN cardinality(p_version.paths) = 1 AND p_version.template IS NULL
                THEN '{' || version_members(p_version, p_version.sizes, NULL) || files_members(p_version, file_json(
                    p_version.paths[1], p_version.hashes[1], p_version.sizes[1], p_version.shared[1],
                    p_version.attributes[1], p_version.modified_us[1])) || '}'
                WHEN p_version.pages IS NULL THEN version_json(p_version, true)
                ELSE left(version_json(p_version, false), -1) || E'\x01}' END
$$;

-- With p_since, a long list has only what differs from that version, if that is still kept.
CREATE FUNCTION files_fill(p_reply reply, p_me caller, p_slot text, p_since text) RETURNS reply
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_version versions;
BEGIN
    IF strpos(p_reply.body, E'\x01') = 0 THEN
        RETURN p_reply;
    END IF;
    v_version := version_lookup(p_me.owner_id, p_slot, p_reply.tag);
    IF v_version.rev IS NULL THEN
        PERFORM refuse('stale_key', 'This write succeeded, and was not applied again. Its version is '
            'no longer kept: read the slot instead.');
    END IF;
    p_reply.body := replace(p_reply.body, E'\x01', paged_files_members(
        v_version, CASE WHEN p_since IS NOT NULL THEN version_lookup(p_me.owner_id, p_slot, p_since) END));
    RETURN p_reply;
END $$;

-- The member "head" of a problem, or of a write that went beside the head.
CREATE FUNCTION head_member(p_head versions) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT '{"head":' || CASE WHEN p_head.rev IS NULL THEN 'null'
                              ELSE version_json(p_head, false) END || '}'
$$;

CREATE FUNCTION version_get(p_credential credential, p_slot text, p_ref text, p_since text) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_version versions;
BEGIN
    v_me := authenticate(p_credential);
    v_version := version_find(v_me, p_slot, p_ref);
    RETURN files_fill(answer(200, written_json(v_version), v_version.rev || CASE
        WHEN v_version.template IS NULL THEN '' ELSE '.' || (links_follow(v_version)).template_rev END),
        v_me, p_slot, p_since);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

-- Newest first. A page ends early once it lists 20,000 files.
CREATE FUNCTION version_list(p_credential credential, p_slot text, p_limit integer, p_after text)
RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_head integer;
    v_version versions;
    v_items text[];
    v_files integer := 0;
    v_last text;
BEGIN
    v_me := authenticate(p_credential);
    SELECT head INTO v_head FROM slots WHERE owner_id = v_me.owner_id AND name = p_slot;
    IF NOT FOUND THEN
        PERFORM refuse_no_slot(p_slot);
    END IF;
    FOR v_version IN
        SELECT * FROM versions v
        WHERE owner_id = v_me.owner_id AND slot = p_slot AND NOT deleted
          AND version < coalesce(ref_number(p_after), 2147483647)
          AND NOT is_hidden(v, (SELECT head FROM slots
                                WHERE owner_id = v_me.owner_id AND name = p_slot), v_me)
        ORDER BY version DESC
    LOOP
        IF cardinality(v_items) = p_limit OR v_files >= 20000 THEN
            RETURN answer(200, page_json('versions', v_items, cursor_after(v_last)));
        END IF;
        v_items := array_append(v_items, version_json(v_version, true));
        v_files := v_files + coalesce(v_version.file_count, cardinality(v_version.paths));
        v_last := v_version.version::text;
    END LOOP;
    RETURN answer(200, page_json('versions', v_items, NULL));
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN refused(SQLERRM);
END $$;

CREATE FUNCTION version_pin(p_credential credential, p_key text, p_slot text, p_ref text,
                            p_pinned boolean) RETURNS reply
LANGUAGE plpgsql AS $$
DECLARE
    v_me caller;
    v_write keyed_write;
    v_version versions;
BEGIN
    v_me := authenticate_writer(p_credential);
    PERFORM audit_detail(json_build_object('pinned', p_pinned)) WHERE v_me.is_operator;
    v_write := keyed_begin(v_me, p_key, ROW('pin', p_slot, p_ref, p_pinned)::text);
    IF v_write.is_repeat THEN
        RETURN files_fill(v_write.first_reply, v_me, p_slot, NULL);
    END IF;
    v_version := version_find(v_me, p_slot, p_ref);
    -- Pins are the one kind of version whose number no history rule limits.
    PERFORM refuse('too_large', 'A slot may have 10,000 pinned versions. Unpin some first.')
    FROM versions WHERE owner_id = v_me.owner_id AND slot = p_slot AND pinned AND p_pinned > v_version.pinned
    HAVING count(*) >= 10000;
    UPDATE versions SET pinned = p_pinned
    WHERE owner_id = v_me.owner_id AND slot = p_slot AND version = v_version.version;
    UPDATE slots SET needs_expiry = true
    WHERE owner_id = v_me.owner_id AND name = p_slot AND deleted_at IS NOT NULL;
    PERFORM list_changed(v_me.owner_id);
    v_version.pinned := p_pinned;
    RETURN files_fill(keyed_end(v_write, answer(200, written_json(v_version), v_version.rev)), v_me, p_slot, NULL);
EXCEPTION WHEN SQLSTATE 'SS000' THEN
    RETURN write_refused(v_me, p_slot, SQLERRM);
END $$;
