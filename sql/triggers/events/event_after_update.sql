CREATE TRIGGER event_after_update AFTER UPDATE ON events
BEGIN
    INSERT INTO call_accept_event
    VALUES (NEW.rowid, NEW.user_id, NEW.item_id, NEW.acted_at, NEW.amount, NEW.event_id);
END;
