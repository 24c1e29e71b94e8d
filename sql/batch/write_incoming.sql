-- Writes the incoming ratings that are new or differ.
INSERT INTO ratings (user_id, item_id, rating, rated_at)
SELECT user_keys.user_id, item_keys.item_id, incoming.rating, incoming.rated_at
FROM incoming
CROSS JOIN user_keys USING (user_key)
CROSS JOIN item_keys USING (item_key)
WHERE incoming.outcome IN ('added', 'changed')
ON CONFLICT (user_id, item_id) DO UPDATE SET rating = excluded.rating, rated_at = excluded.rated_at;
