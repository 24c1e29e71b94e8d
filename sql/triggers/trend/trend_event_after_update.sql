CREATE TRIGGER trend_event_after_update AFTER UPDATE ON events
BEGIN
    INSERT INTO call_count_events VALUES (NULL);
END;
