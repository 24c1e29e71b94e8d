CREATE TRIGGER title_after_delete AFTER DELETE ON items
BEGIN
    INSERT INTO call_bump_catalogue_version VALUES (NULL);
END;
