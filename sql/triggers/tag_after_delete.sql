CREATE TRIGGER tag_after_delete AFTER DELETE ON item_tags
BEGIN
    UPDATE state SET catalogue_changes = catalogue_changes + 1;
END;
