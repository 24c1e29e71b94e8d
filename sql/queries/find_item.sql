-- One row: whether an id is that of an item, and its key if it has one.
SELECT
    EXISTS (SELECT 1 FROM item_keys WHERE item_id = :item_id)
        OR EXISTS (SELECT 1 FROM items WHERE item_id = :item_id)
        OR EXISTS (SELECT 1 FROM item_tags WHERE item_id = :item_id) AS known,
    (SELECT item_key FROM item_keys WHERE item_id = :item_id) AS item_key;
