-- Copies every rating into `keyed_ratings`, which must be empty.
INSERT INTO keyed_ratings (user_key, item_key, rating, rated_at)
SELECT user_key, item_key, rating, rated_at
FROM timed_ratings
CROSS JOIN user_keys USING (user_id)
CROSS JOIN item_keys USING (item_id);
