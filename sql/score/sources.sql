-- One row per request to `distance` or `affinity` and "source": a rated item that the scores are
-- computed from. `distance` uses all of the user's items. `affinity` uses the 50 that they rated
-- highest, preferring later ones in a tie, or on a log with times their 50 latest.
SELECT
    requests.user_id,
    requests.model_key,
    requests.shape,
    rated.item_key AS rated_key,
    rated.rating_count AS raters,
    profiles.rating,
    -- From 0 for a rating far below the mean to 1 for one far above it.
    0.5 + iif(rating > (SELECT mean FROM scale), 0.5, -0.5) * (1 - 1 / (
        1 + (rating - (SELECT mean FROM scale)) * (rating - (SELECT mean FROM scale))
            / (SELECT variance FROM scale)
    )) AS liking
FROM requests
CROSS JOIN item_keys AS rated ON rated.item_key IN (
    SELECT item_key FROM profiles WHERE requests.shape = 'distance' AND user_key = requests.user_key
    UNION ALL
    SELECT * FROM (
        SELECT item_key
        FROM profiles CROSS JOIN item_keys USING (item_key)
        WHERE requests.shape = 'affinity' AND user_key = requests.user_key
        ORDER BY iif((SELECT * FROM timed_log), 0, rating) DESC, rated_at DESC, id_order, item_id
        LIMIT 50
    )
)
-- Without the unary +, SQLite would repeat this comparison for every item pair of the source.
CROSS JOIN profiles ON profiles.user_key = requests.user_key AND profiles.item_key = +rated.item_key;
