-- Deletes from `ratings` those that the batch removes.
DELETE FROM ratings
WHERE (user_id, item_id) IN (
    SELECT user_keys.user_id, item_keys.item_id
    FROM incoming
    CROSS JOIN user_keys USING (user_key)
    CROSS JOIN item_keys USING (item_key)
    WHERE incoming.outcome = 'removed'
);
