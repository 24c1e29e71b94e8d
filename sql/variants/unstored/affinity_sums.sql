-- One row per request to `affinity` and item: the sum of its terms.
-- exact_distance/distance_scores.sql explains why this is a window and not a GROUP BY.
SELECT DISTINCT
    user_id,
    model_key,
    item_key,
    sum(liking * weight) OVER item AS total,
    sum(co_raters) OVER item AS support
FROM affinity_terms
WINDOW item AS (PARTITION BY item_key, user_id, model_key);
