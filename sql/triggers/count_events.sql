-- Brings the counts up to date with the noted events, and with those appended since the last call.
-- A second call changes nothing, so it does not matter in which order the triggers on `events` fire.
CREATE TRIGGER count_events INSTEAD OF INSERT ON call_count_events
BEGIN
    INSERT INTO changing_events (event)
    SELECT rowid FROM events WHERE rowid > (SELECT last_event FROM trend_state)
    ON CONFLICT (event) DO NOTHING;

    UPDATE trend_state SET last_event = coalesce((SELECT max(rowid) FROM events), 0);

    DELETE FROM changing_events; -- fires count_changed_event for each

    INSERT INTO call_age_days VALUES (NULL);
END;
