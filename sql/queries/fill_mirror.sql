-- Copies every rating into the emptied mirror.
INSERT INTO keyed_ratings (user_key, item_key, rating)
SELECT user_keys.user_key, item_keys.item_key, ratings.rating
FROM ratings
CROSS JOIN user_keys USING (user_id)
CROSS JOIN item_keys USING (item_id);
