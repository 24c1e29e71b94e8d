-- One row per rating, with its keys, and its time in Unix seconds even if a client wrote a date.
SELECT
    ratings.user_id,
    ratings.item_id,
    user_keys.user_key,
    item_keys.item_key,
    ratings.rating,
    iif(typeof(ratings.rated_at) = 'text', strftime('%s', ratings.rated_at) + 0, ratings.rated_at)
        AS rated_at
FROM ratings
JOIN user_keys USING (user_id)
JOIN item_keys USING (item_id);
