-- Materializes item_pairs with SQLite's own engine.
INSERT INTO pairs (item_key, other_key, co_raters, sum_sq_diff)
SELECT item.item_key, other.item_key, item_pairs.co_raters, item_pairs.sum_sq_diff
FROM item_pairs
CROSS JOIN item_keys AS item ON item.item_id = item_pairs.item_id
CROSS JOIN item_keys AS other ON other.item_id = item_pairs.other_id;
