CREATE TRIGGER hidden_after_update AFTER UPDATE ON hidden_items
BEGIN
    INSERT INTO call_check VALUES ('any user', NEW.item_id, 0);
    UPDATE state SET hidden_changes = hidden_changes + 1;
END;
