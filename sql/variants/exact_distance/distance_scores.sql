-- One row per request to `distance` and item. SQLite pushes a filter on user_id down through one
-- GROUP BY only, and distance_terms has that one. It also pushes the filter through a window that
-- is partitioned by user_id, so a window with DISTINCT does the summing here.
SELECT DISTINCT
    user_id,
    model_key,
    item_key,
    sum(weight * rating) OVER item / sum(weight) OVER item AS score,
    sum(co_raters) OVER item AS support
FROM distance_terms
WINDOW item AS (PARTITION BY item_key, user_id, model_key);
