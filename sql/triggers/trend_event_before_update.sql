-- Notes the event itself, and any that OR REPLACE removes for it.
CREATE TRIGGER trend_event_before_update BEFORE UPDATE ON events
BEGIN
    INSERT INTO call_note_event VALUES (OLD.rowid), (NEW.rowid);
    INSERT INTO call_note_event SELECT rowid FROM events WHERE event_id = NEW.event_id;
END;
