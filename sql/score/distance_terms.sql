-- One row per request to `distance`, rated item and item similar to it.
SELECT user_id, model_key, item_key, rated_key, rating, co_raters, 1 / (1 + sum_sq_diff) AS weight
FROM paired_sources
WHERE shape = 'distance';
