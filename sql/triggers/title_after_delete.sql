CREATE TRIGGER title_after_delete AFTER DELETE ON items
BEGIN
    UPDATE state SET title_changes = title_changes + 1;
END;
