-- How much would be lost with the database.

-- An age is null if there has been nothing. `log_shipping` is off, working or failing: it is about
-- PostgreSQL's own archiving of its log, whoever has set that up.
CREATE FUNCTION backup_status(OUT backup_age_seconds bigint, OUT log_age_seconds bigint,
                              OUT log_shipping text)
LANGUAGE sql AS $$
    SELECT (SELECT abs(extract(epoch FROM now() - max(made_at))) FROM backups)::bigint,
           abs(extract(epoch FROM now() - last_archived_time))::bigint,
           CASE WHEN current_setting('archive_mode') = 'off' THEN 'off'
                WHEN last_failed_time > coalesce(last_archived_time, '-infinity') THEN 'failing'
                ELSE 'working' END
    FROM pg_stat_archiver
$$;
