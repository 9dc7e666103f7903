-- Two copies of every table, and the functions start.take(), start.put_back(), backup.take() and
-- backup.put_back(). They are made from the catalog, so they follow the schema as it changes.
SET session_replication_role = replica; -- no foreign key is checked while rows are put back
SET jit = off;

DO $$
DECLARE
    v_copy text;
    v_table record;
    v_take text;
    v_put_back text;
BEGIN
    FOREACH v_copy IN ARRAY '{start,backup}'::text[] LOOP
        EXECUTE format('CREATE SCHEMA %I', v_copy);
        v_take := '';
        v_put_back := '';
        FOR v_table IN
            SELECT relname AS name, string_agg(quote_ident(attname), ', ') AS columns
            FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
            WHERE relnamespace = 'saveslot'::regnamespace AND relkind = 'r'
              AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
            GROUP BY relname
        LOOP
            EXECUTE format('CREATE UNLOGGED TABLE %I.%I (LIKE saveslot.%2$I)', v_copy, v_table.name);
            v_take := v_take || format(
                'DELETE FROM %I.%I; INSERT INTO %1$I.%2$I TABLE saveslot.%2$I;', v_copy, v_table.name);
            v_put_back := v_put_back || format(
                'DELETE FROM saveslot.%2$I;'
                'INSERT INTO saveslot.%2$I (%3$s) OVERRIDING SYSTEM VALUE SELECT %3$s FROM %1$I.%2$I;',
                v_copy, v_table.name, v_table.columns);
        END LOOP;
        EXECUTE format('CREATE FUNCTION %I.take() RETURNS void LANGUAGE plpgsql AS %L',
                       v_copy, 'BEGIN ' || v_take || ' END');
        EXECUTE format('CREATE FUNCTION %I.put_back() RETURNS void LANGUAGE plpgsql AS %L',
                       v_copy, 'BEGIN ' || v_put_back || ' END');
    END LOOP;
END $$;
