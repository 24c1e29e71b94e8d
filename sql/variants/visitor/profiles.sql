-- One row per rating of the visitor, from a JSON array of [item key, rating] pairs.
SELECT
    0 AS user_key,
    json_extract(value, '$[0]') AS item_key,
    CAST(json_extract(value, '$[1]') AS REAL) AS rating,
    NULL AS rated_at
FROM json_each(:visitor_ratings);
