CREATE TRIGGER title_after_update AFTER UPDATE ON items
BEGIN
    INSERT INTO call_assign_item_key VALUES (NEW.item_id);
    INSERT INTO call_bump_catalogue_version VALUES (NULL);
END;
