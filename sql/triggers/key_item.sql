-- An item with a title or a tag has a key before anyone rates it, so that models can know of it.
CREATE TRIGGER key_item INSTEAD OF INSERT ON call_item
WHEN NOT EXISTS (SELECT 1 FROM item_keys WHERE item_id = NEW.item_id)
BEGIN
    INSERT INTO call_check VALUES ('any user', NEW.item_id, 0);
    INSERT INTO item_keys (item_id) VALUES (NEW.item_id);
END;
