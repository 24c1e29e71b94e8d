CREATE TRIGGER event_after_delete AFTER DELETE ON events
BEGIN
    INSERT INTO stale_totals VALUES (OLD.user_id, OLD.item_id);
    INSERT INTO call_update_totals VALUES (NULL);
END;
