-- One row per row of item_pairs, computed on demand because no pairs are stored.
SELECT item_id, other_id, co_raters, sum_sq_diff, 1 / (1 + sum_sq_diff) AS similarity
FROM item_pairs;
