-- One row per request and item. The terms have used the one GROUP BY that a filter on user_id
-- can pass, but it also passes a window that is partitioned by user_id.
SELECT DISTINCT
    user_id,
    model_key,
    item_key,
    sum(weight * rating) OVER item / sum(weight) OVER item AS score,
    sum(co_raters) OVER item AS support
FROM distance_terms
WINDOW item AS (PARTITION BY item_key, user_id, model_key);
