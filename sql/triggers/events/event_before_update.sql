-- Marks totals as stale: the one that the event counted toward until now, and that of any event
-- that UPDATE OR REPLACE is about to remove without firing a delete trigger.
CREATE TRIGGER event_before_update BEFORE UPDATE ON events
BEGIN
    INSERT INTO stale_totals
    SELECT user_id, item_id FROM events
    WHERE rowid IN (OLD.rowid, NEW.rowid) OR event_id = NEW.event_id;
END;
