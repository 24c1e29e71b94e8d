-- One row per request, rated item and item similar to it.
SELECT
    requests.user_id,
    requests.model_key,
    pairs.other_key AS item_key,
    profiles.item_key AS rated_key,
    profiles.rating,
    1 / (1 + pairs.sum_sq_diff) AS weight,
    pairs.co_raters
FROM requests
CROSS JOIN profiles ON profiles.user_key = requests.user_key
CROSS JOIN pairs ON pairs.item_key = profiles.item_key
WHERE requests.shape = 'distance';
