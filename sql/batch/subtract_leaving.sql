-- Subtracts the user being erased, whose ratings are already deleted, from the rest of one item's
-- pairs.
UPDATE OR FAIL pairs
SET
    co_raters = co_raters - 1,
    sum_sq_diff = sum_sq_diff
        - (SELECT (rating - :rating) * (rating - :rating) FROM leaving WHERE item_key = other_key)
WHERE item_key = :item_key AND +other_key IN (SELECT item_key FROM leaving);
