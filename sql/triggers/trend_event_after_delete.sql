-- SQLite gives the highest rowid out again once it is free.
CREATE TRIGGER trend_event_after_delete AFTER DELETE ON events
BEGIN
    UPDATE trend_state SET last_event = min(last_event, coalesce((SELECT max(rowid) FROM events), 0));

    INSERT INTO call_age_days VALUES (NULL);
END;
