-- One row per stored item pair in a range of items, with its two keys combined in one integer.
SELECT item_key << 32 | other_key, co_raters, sum_sq_diff
FROM pairs
WHERE item_key BETWEEN :first AND :last
ORDER BY item_key, other_key;
