CREATE TRIGGER tag_after_delete AFTER DELETE ON item_tags
BEGIN
    INSERT INTO call_bump_catalogue_version VALUES (NULL);
END;
