-- One row per request to `distance`, item that the user rated, and item that is paired with it,
-- summed from the ratings. SQLite cannot push a join down into the view item_pairs, so this repeats
-- its sums for one user's items only.
SELECT
    user_id,
    model_key,
    other_key AS item_key,
    rated_key,
    rating,
    count(*) AS co_raters,
    1 / (1 + sum(sq_diff)) AS weight
FROM sources
CROSS JOIN co_ratings
    ON co_ratings.item_key = sources.rated_key
    AND other_key BETWEEN (SELECT first_key FROM candidates) AND (SELECT last_key FROM candidates)
WHERE shape = 'distance'
GROUP BY other_key, rated_key, user_id, model_key;
