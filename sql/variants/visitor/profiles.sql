-- One row per rating of the visitor, from a JSON array of [item key, rating, time]. A visitor may
-- be a known user with a cart, and then has neighbors, whose ratings count too.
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
