-- The rows of item_pairs for one item, each with its two keys combined in one integer.
SELECT item_key << 32 | other_key, count(*), sum(sq_diff)
FROM co_ratings
WHERE item_key = :item_key
GROUP BY other_key
ORDER BY other_key;
