-- Applies pair_changes, once the ratings are written. In key order, each page is written once.
INSERT INTO pairs (item_key, other_key, co_raters, sum_sq_diff)
SELECT both_keys >> 32, both_keys & 0xFFFFFFFF, co_raters, sum_sq_diff
FROM pair_changes
WHERE co_raters <> 0 OR sum_sq_diff <> 0
ON CONFLICT (item_key, other_key) DO UPDATE
SET co_raters = co_raters + excluded.co_raters, sum_sq_diff = sum_sq_diff + excluded.sum_sq_diff;
