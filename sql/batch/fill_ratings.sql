-- Fills `ratings` from `keyed_ratings`, which a first import writes first.
INSERT INTO ratings (user_id, item_id, rating, rated_at)
SELECT user_id, item_id, rating, rated_at
FROM user_keys
CROSS JOIN keyed_ratings USING (user_key)
CROSS JOIN item_keys USING (item_key);
