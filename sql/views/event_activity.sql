-- One row per event that shows interest in an item. Its amount plays no part.
SELECT user_id, item_key, acted_at
FROM weighed_events CROSS JOIN item_keys USING (item_id)
WHERE worth > 0;
