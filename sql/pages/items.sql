-- One row per known item in a JSON array of ids, in that order.
SELECT
    item_id,
    title,
    rating_count,
    rating_sum / rating_count AS mean,
    item_id IN hidden_items AS hidden,
    (SELECT json_group_array(tag) FROM item_tags WHERE item_id = item_keys.item_id) AS tags
FROM json_each(?) AS asked
CROSS JOIN item_keys ON item_id = asked.value
LEFT JOIN items USING (item_id)
ORDER BY asked.key;
