CREATE TRIGGER trend_event_after_insert AFTER INSERT ON events
BEGIN
    INSERT INTO call_count_events VALUES (NULL);
END;
