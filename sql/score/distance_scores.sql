-- One row per request and item: the similarity-weighted average of the user's ratings.
-- SQLite pushes a filter on user_id through one GROUP BY only, so no score view has two.
-- The item comes first because the sorter has a fast path for a leading integer.
SELECT
    user_id,
    model_key,
    item_key,
    sum(weight * rating) / sum(weight) AS score,
    sum(co_raters) AS support
FROM distance_terms
GROUP BY item_key, user_id, model_key;
