-- One row per request and item, for the shapes that have weights.
-- Each is grouped apart: a filter on user_id would not reach a UNION ALL under a GROUP BY.
SELECT
    user_id, model_key, item_key, sum(term) AS total, sum(abs(weight)) AS mass, count(*) AS terms
FROM item_weight_terms
GROUP BY item_key, user_id, model_key
UNION ALL
SELECT user_id, model_key, item_key, sum(term), sum(abs(weight)), count(*)
FROM user_weight_terms
GROUP BY item_key, user_id, model_key
UNION ALL
SELECT user_id, model_key, item_key, sum(term), sum(abs(weight)), count(*)
FROM sequence_terms
GROUP BY item_key, user_id, model_key;
