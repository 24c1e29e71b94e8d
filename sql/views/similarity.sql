-- One row per stored row of item_pairs: all of them or, in a cut table, the strongest of each item.
SELECT
    item.item_id,
    other.item_id AS other_id,
    pairs.co_raters,
    pairs.sum_sq_diff,
    1 / (1 + pairs.sum_sq_diff) AS similarity
FROM pairs
JOIN item_keys AS item ON item.item_key = pairs.item_key
JOIN item_keys AS other ON other.item_key = pairs.other_key;
