-- One row per request to `distance`, item that the user rated, and item that is paired with it.
SELECT user_id, model_key, item_key, rated_key, rating, co_raters, 1 / (1 + sum_sq_diff) AS weight
FROM paired_sources
WHERE shape = 'distance';
