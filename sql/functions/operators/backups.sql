-- How much would be lost with the database.

CREATE FUNCTION seconds_since(p_time timestamptz) RETURNS bigint
LANGUAGE sql STABLE AS $$ SELECT abs(extract(epoch FROM now() - p_time))::bigint $$;

-- The time of one of the files that server/db/shipping.c describes, or null.
CREATE FUNCTION shipping_time(p_name text) RETURNS timestamptz
LANGUAGE sql AS $$ SELECT modification FROM pg_stat_file('shipping/' || p_name, true) $$;

-- An age is null if there has been nothing. `log_shipping` is off, working or failing. It is about
-- PostgreSQL's archiving of its log, whether --ship-to or the database's owner has set that up.
CREATE FUNCTION backup_status(OUT backup_age_seconds bigint, OUT log_age_seconds bigint,
                              OUT log_shipping text)
LANGUAGE plpgsql AS $$
DECLARE
    v_backed_up_at timestamptz := (SELECT made_at FROM backups WHERE kind = 'dump');
    v_shipped_at timestamptz;
    v_is_failing boolean;
BEGIN
    SELECT last_archived_time, last_failed_time > coalesce(last_archived_time, '-infinity')
    INTO v_shipped_at, v_is_failing FROM pg_stat_archiver;
    -- PostgreSQL counts a dropped log file as archived, and knows nothing of the full backups.
    IF current_setting('archive_command') LIKE '%shipping/unbroken%' THEN
        v_backed_up_at := greatest(v_backed_up_at, shipping_time('latest'));
        v_shipped_at := shipping_time('pushed');
        v_is_failing := v_is_failing OR shipping_time('unbroken') IS NULL OR shipping_time('full') IS NULL
            OR seconds_since(shipping_time('latest')) > 2 * 24 * 3600
            OR EXISTS (SELECT FROM pg_ls_archive_statusdir()
                       WHERE name LIKE '%.ready' AND modification < now() - interval '30 seconds');
    END IF;
    backup_age_seconds := seconds_since(v_backed_up_at);
    log_age_seconds := seconds_since(v_shipped_at);
    log_shipping := CASE WHEN current_setting('archive_mode') = 'off' THEN 'off'
                         WHEN v_is_failing THEN 'failing' ELSE 'working' END;
END $$;
