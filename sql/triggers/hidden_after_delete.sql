CREATE TRIGGER hidden_after_delete AFTER DELETE ON hidden_items
BEGIN
    UPDATE state SET hidden_changes = hidden_changes + 1;
END;
