-- One row per rating of the visitor, from a JSON array of [item key, rating, time]. A known user
-- with a cart is scored as a visitor too. In a model of user weights they have neighbors, whose
-- ratings are also needed.
SELECT
    :user_key AS user_key,
    json_extract(value, '$[0]') AS item_key,
    CAST(json_extract(value, '$[1]') AS REAL) AS rating,
    json_extract(value, '$[2]') AS rated_at
FROM json_each(:visitor_ratings)
UNION ALL
SELECT * FROM keyed_ratings
WHERE user_key IN (
    SELECT neighbor_key FROM neighbor_users WHERE served_key = :model_key AND user_key = :user_key
);
