-- Runs after a write to `events`. It updates the trend's counts for the rowids in `changing_events`
-- and for the events appended since the last call. A second call changes nothing, so the order in
-- which the triggers on `events` fire does not matter.
CREATE VIEW call_count_events (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER count_events INSTEAD OF INSERT ON call_count_events
BEGIN
    INSERT INTO changing_events (event)
    SELECT rowid FROM events WHERE rowid > (SELECT last_event FROM trend_state)
    ON CONFLICT (event) DO NOTHING;

    UPDATE trend_state SET last_event = coalesce((SELECT max(rowid) FROM events), 0);

    DELETE FROM changing_events; -- fires count_changed_event for each

    INSERT INTO call_update_day_weights VALUES (NULL);
END;
