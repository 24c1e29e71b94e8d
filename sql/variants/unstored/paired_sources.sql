-- One row per source of `affinity` and item that shares a rater with it, summed from the ratings.
-- SQLite cannot push a join down into the view item_pairs, so this repeats its sums for one user's
-- sources only.
SELECT sources.*, other_key AS item_key, count(*) AS co_raters, sum(sq_diff) AS sum_sq_diff
FROM sources
CROSS JOIN co_ratings
    ON co_ratings.item_key = sources.rated_key
    AND other_key BETWEEN (SELECT first_key FROM candidates) AND (SELECT last_key FROM candidates)
WHERE shape = 'affinity'
GROUP BY other_key, sources.rated_key, sources.user_id, sources.model_key, sources.shape;
