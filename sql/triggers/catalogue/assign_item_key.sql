-- Gives an item a key if it has none. An item gets one with its first title, tag or event, so that
-- models can know of it before anyone rates it.
CREATE VIEW call_assign_item_key (item_id) AS SELECT NULL WHERE 0;

CREATE TRIGGER assign_item_key INSTEAD OF INSERT ON call_assign_item_key
WHEN NOT EXISTS (SELECT 1 FROM item_keys WHERE item_id = NEW.item_id)
BEGIN
    INSERT INTO call_check_values VALUES ('any user', NEW.item_id, 0);
    INSERT INTO item_keys (item_id) VALUES (NEW.item_id);
END;
