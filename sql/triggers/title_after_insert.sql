CREATE TRIGGER title_after_insert AFTER INSERT ON items
BEGIN
    INSERT INTO call_item VALUES (NEW.item_id);
    UPDATE state SET catalogue_changes = catalogue_changes + 1;
END;
