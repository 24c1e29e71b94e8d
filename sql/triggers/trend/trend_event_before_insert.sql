-- REPLACE removes the event with the same rowid without firing a delete trigger.
CREATE TRIGGER trend_event_before_insert BEFORE INSERT ON events
BEGIN
    INSERT INTO call_save_counted_event VALUES (NEW.rowid);
END;
