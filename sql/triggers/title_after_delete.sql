CREATE TRIGGER title_after_delete AFTER DELETE ON items
BEGIN
    UPDATE state SET catalogue_changes = catalogue_changes + 1;
END;
