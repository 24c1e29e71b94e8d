CREATE TRIGGER hidden_after_delete AFTER DELETE ON hidden_items
BEGIN
    INSERT INTO call_bump_hidden_version VALUES (NULL);
END;
