-- One row per ordered pair of items that someone rated both of.
-- SQLite, DuckDB and Spark all run this text, so it keeps to what the three read alike.
SELECT
    a.item_id,
    b.item_id AS other_id,
    count(*) AS co_raters,
    sum((a.rating - b.rating) * (a.rating - b.rating)) AS sum_sq_diff
FROM ratings AS a
JOIN ratings AS b ON b.user_id = a.user_id AND b.item_id <> a.item_id
GROUP BY a.item_id, b.item_id;
