-- Gives an empty database a clock that tests can move: see clock.h. Other languages run this file
-- with psql, as the superuser, before a server first starts on the database, and then call
-- test_clock.advance('31 days'), test_clock.set('2027-03-01 12:00Z') or test_clock.stop_at(...).
CREATE SCHEMA test_clock;

-- Sequences, so that a change is cheap and is seen at once. Both count microseconds.
CREATE UNLOGGED SEQUENCE test_clock.stopped_at MINVALUE 0; -- 0 while it runs
CREATE SEQUENCE test_clock.shift MINVALUE -9000000000000000000 START 0;
SELECT setval('test_clock.stopped_at', 0), setval('test_clock.shift', 0);

ALTER FUNCTION pg_catalog.now() RENAME TO true_now;
ALTER FUNCTION pg_catalog.clock_timestamp() RENAME TO true_clock_timestamp;

CREATE FUNCTION test_clock.moved(p_true timestamptz) RETURNS timestamptz LANGUAGE sql AS $$
    SELECT coalesce(
        timestamptz 'epoch' + nullif(pg_sequence_last_value('test_clock.stopped_at'), 0) * interval '1 us',
        p_true + pg_sequence_last_value('test_clock.shift') * interval '1 us')
$$;

CREATE FUNCTION pg_catalog.now() RETURNS timestamptz LANGUAGE plpgsql STABLE
AS $$ BEGIN RETURN test_clock.moved(true_now()); END $$;

CREATE FUNCTION pg_catalog.clock_timestamp() RETURNS timestamptz LANGUAGE plpgsql
AS $$ BEGIN RETURN test_clock.moved(true_clock_timestamp()); END $$;

CREATE FUNCTION test_clock.set(p_time timestamptz) RETURNS void LANGUAGE sql AS $$
    SELECT setval('test_clock.shift', (extract(epoch FROM p_time - true_now()) * 1e6)::bigint),
           setval('test_clock.stopped_at', 0)
$$;

CREATE FUNCTION test_clock.advance(p_by interval) RETURNS void LANGUAGE sql
AS $$ SELECT test_clock.set(now() + p_by) $$;

CREATE FUNCTION test_clock.stop_at(p_time timestamptz) RETURNS void LANGUAGE sql
AS $$ SELECT setval('test_clock.stopped_at', (extract(epoch FROM p_time) * 1e6)::bigint) $$;
