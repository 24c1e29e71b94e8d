-- One row per item that the user rated, with how far their rating is from the item's damped mean.
SELECT
    :user_id AS user_id,
    :model_key AS model_key,
    'affinity' AS shape,
    item_key AS rated_key,
    rating - (rating_sum + 5 * mean) / (rating_count + 5) AS deviation
FROM scale CROSS JOIN profiles CROSS JOIN item_keys USING (item_key)
WHERE user_key = :user_key;
