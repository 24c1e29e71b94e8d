-- One row per positive event of a user that has a time and a known item, the latest first.
SELECT item_id, acted_at
FROM weighed_events
WHERE user_id = :user_id AND worth > 0 AND acted_at IS NOT NULL
    AND EXISTS (SELECT 1 FROM item_keys WHERE item_keys.item_id = weighed_events.item_id)
ORDER BY acted_at DESC, event DESC
LIMIT :n;
