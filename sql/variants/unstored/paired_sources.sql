-- One row per source of `affinity` and item that shares a rater with it, with no stored pairs.
-- SQLite cannot push a join into item_pairs, so this sums the one user's share of it.
SELECT sources.*, other_key AS item_key, count(*) AS co_raters, sum(sq_diff) AS sum_sq_diff
FROM sources
CROSS JOIN co_ratings
    ON co_ratings.item_key = sources.rated_key
    AND other_key BETWEEN (SELECT first_key FROM candidates) AND (SELECT last_key FROM candidates)
WHERE shape = 'affinity'
GROUP BY other_key, sources.rated_key, sources.user_id, sources.model_key, sources.shape;
