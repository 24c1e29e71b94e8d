-- Deletes the item pairs that change_pairs.sql has left with no co-rater.
DELETE FROM pairs
WHERE co_raters = 0 AND (item_key, other_key) IN (
    SELECT both_keys >> 32, both_keys & 0xFFFFFFFF FROM pair_changes WHERE co_raters < 0
);
