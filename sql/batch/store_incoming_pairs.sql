-- In a cut table, stores the item pairs that the added ratings form for items that are not full.
-- Each call reads all its user's ratings, so a user with very many gets only some calls, for their
-- rarest items.
INSERT INTO call_store_new_pairs (user_key, item_key)
SELECT user_key, item_key
FROM (
    SELECT
        user_key,
        item_key,
        row_number() OVER (PARTITION BY user_key ORDER BY is_full, rating_count) AS place
    FROM incoming CROSS JOIN item_keys USING (item_key)
    WHERE outcome = 'added'
)
CROSS JOIN user_keys USING (user_key)
WHERE (place - 1) * user_keys.rating_count < 500000;
