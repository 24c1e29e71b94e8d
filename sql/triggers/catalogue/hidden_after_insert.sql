CREATE TRIGGER hidden_after_insert AFTER INSERT ON hidden_items
BEGIN
    INSERT INTO call_check_values VALUES ('any user', NEW.item_id, 0);
    INSERT INTO call_bump_hidden_version VALUES (NULL);
END;
