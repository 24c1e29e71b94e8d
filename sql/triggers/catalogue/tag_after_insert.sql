CREATE TRIGGER tag_after_insert AFTER INSERT ON item_tags
BEGIN
    INSERT INTO call_assign_item_key VALUES (NEW.item_id);
    INSERT INTO call_bump_catalogue_version VALUES (NULL);
END;
