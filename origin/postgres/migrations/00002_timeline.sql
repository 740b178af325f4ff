-- +goose Up

-- turnout_timeline returns a value that changes with every recovery and failover.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION turnout_timeline() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    -- A standby lags, so its answers could undo a change that POPs have applied.
    IF pg_is_in_recovery() THEN
        RAISE EXCEPTION 'this server is a standby, and the origin needs the primary'
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    BEGIN
        RETURN left(pg_walfile_name(pg_current_wal_lsn()), 8);
    EXCEPTION WHEN OTHERS THEN
        -- Some services, such as Aurora, hide the write-ahead log. A recovery starts
        -- the server anew, so its start time will do, at the price of an epoch for each restart.
        RETURN extract(epoch FROM pg_postmaster_start_time())::text;
    END;
END
$$;
-- +goose StatementEnd

-- The epoch has the same parts as before, so it keeps its value and POPs keep their caches.
CREATE OR REPLACE VIEW turnout_head AS
SELECT c.revision, c.pruned_through, c.domains_revision,
       left(md5(concat_ws(' ', e.value, e.xmin, e.tableoid,
           (SELECT oid FROM pg_database WHERE datname = current_database()),
           turnout_timeline())), 16) AS epoch
FROM turnout_counter c, turnout_epoch e
LIMIT 1; -- or the planner expects millions of rows, and compiles each lookup for 200 ms
