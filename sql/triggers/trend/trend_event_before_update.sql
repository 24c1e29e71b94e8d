-- Saves the event itself, and any event that UPDATE OR REPLACE is about to remove.
CREATE TRIGGER trend_event_before_update BEFORE UPDATE ON events
BEGIN
    INSERT INTO call_save_counted_event VALUES (OLD.rowid), (NEW.rowid);
    INSERT INTO call_save_counted_event SELECT rowid FROM events WHERE event_id = NEW.event_id;
END;
