-- One row per item in a range that has stored pairs: their number, and two checksums of their
-- values that also depend on the other item's key.
SELECT
    item_key,
    count(*),
    total((other_key % :modulus + 1) * co_raters),
    total((other_key % :modulus + 1) * sum_sq_diff)
FROM pairs
WHERE item_key BETWEEN :first AND :last
GROUP BY item_key;
