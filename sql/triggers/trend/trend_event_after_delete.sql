-- SQLite reuses the highest rowid once it is free, so `last_event` must come down with it.
CREATE TRIGGER trend_event_after_delete AFTER DELETE ON events
BEGIN
    UPDATE trend_state SET last_event = min(last_event, coalesce((SELECT max(rowid) FROM events), 0));

    INSERT INTO call_update_day_weights VALUES (NULL);
END;
