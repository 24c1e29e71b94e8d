-- One row per user and ordered pair of their items: the rows that item_pairs sums, with keys for
-- ids.
SELECT a.item_key, b.item_key AS other_key, (a.rating - b.rating) * (a.rating - b.rating) AS sq_diff
FROM keyed_ratings AS a
CROSS JOIN keyed_ratings AS b ON b.user_key = a.user_key AND b.item_key <> a.item_key;
