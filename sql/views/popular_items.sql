-- One row per rated item, the most rated first.
SELECT item_keys.item_id, item_keys.rating_count AS ratings, items.title
FROM item_keys
LEFT JOIN items ON items.item_id = item_keys.item_id
WHERE item_keys.rating_count > 0 AND item_keys.item_id NOT IN hidden_items
ORDER BY item_keys.rating_count DESC, item_keys.id_order, item_keys.item_id;
