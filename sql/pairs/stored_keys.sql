-- One row per stored item pair in a range of items: its two keys, combined in one integer.
SELECT item_key << 32 | other_key
FROM pairs
WHERE item_key BETWEEN :first AND :last
ORDER BY item_key, other_key;
