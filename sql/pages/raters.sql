-- One row per rating of an item's latest ten.
SELECT user_id, rating, rated_at
FROM item_keys
CROSS JOIN keyed_ratings USING (item_key)
CROSS JOIN user_keys USING (user_key)
WHERE item_id = ?
ORDER BY rated_at DESC, rating DESC
LIMIT 10;
