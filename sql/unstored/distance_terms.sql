-- One row per request, rated item and item similar to it, with no stored pairs to read.
-- SQLite cannot push a join into item_pairs, so this joins the one user's share of it.
SELECT
    requests.user_id,
    requests.model_key,
    b.item_key,
    profiles.item_key AS rated_key,
    profiles.rating,
    1 / (1 + sum((a.rating - b.rating) * (a.rating - b.rating))) AS weight,
    count(*) AS co_raters
FROM requests
CROSS JOIN profiles ON profiles.user_key = requests.user_key
CROSS JOIN keyed_ratings AS a ON a.item_key = profiles.item_key
CROSS JOIN keyed_ratings AS b ON b.user_key = a.user_key AND b.item_key <> a.item_key
WHERE requests.shape = 'distance'
GROUP BY b.item_key, profiles.item_key, requests.user_id, requests.model_key;
