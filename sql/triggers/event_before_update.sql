-- The user-item pair that the event leaves, and that of any event that OR REPLACE removes for it.
CREATE TRIGGER event_before_update BEFORE UPDATE ON events
BEGIN
    INSERT INTO stale_pairs
    SELECT user_id, item_id FROM events
    WHERE rowid IN (OLD.rowid, NEW.rowid) OR event_id = NEW.event_id;
END;
