-- REPLACE removes the event with the same rowid without firing a delete trigger.
CREATE TRIGGER event_before_insert BEFORE INSERT ON events
BEGIN
    INSERT INTO stale_pairs SELECT user_id, item_id FROM events WHERE rowid = NEW.rowid;
END;
