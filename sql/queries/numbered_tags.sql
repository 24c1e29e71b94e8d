-- One row per tag of an item that has a key, with tags numbered from 0.
SELECT item_keys.item_key, dense_rank() OVER (ORDER BY lower(item_tags.tag)) - 1
FROM item_tags
JOIN item_keys USING (item_id)
GROUP BY item_keys.item_key, lower(item_tags.tag);
