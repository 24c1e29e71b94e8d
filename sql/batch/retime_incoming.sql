-- Writes the new time of each rating whose value is unchanged.
UPDATE ratings
SET rated_at = incoming.rated_at
FROM incoming
CROSS JOIN user_keys USING (user_key)
CROSS JOIN item_keys USING (item_key)
WHERE incoming.outcome = 'retimed'
    AND ratings.user_id = user_keys.user_id AND ratings.item_id = item_keys.item_id;
