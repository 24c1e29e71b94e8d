CREATE TRIGGER event_after_delete AFTER DELETE ON events
BEGIN
    INSERT INTO stale_pairs VALUES (OLD.user_id, OLD.item_id);
    INSERT INTO call_retotal VALUES (NULL);
END;
