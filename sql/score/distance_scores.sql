-- One row per request to `distance` and item: the similarity-weighted average of the user's
-- ratings. SQLite pushes a filter on user_id down through one GROUP BY only, so no score passes
-- through two. The item is the first group term because the sorter has a fast path for a leading
-- integer.
SELECT
    user_id,
    model_key,
    item_key,
    sum(weight * rating) / sum(weight) AS score,
    sum(co_raters) AS support
FROM distance_terms
GROUP BY item_key, user_id, model_key;
