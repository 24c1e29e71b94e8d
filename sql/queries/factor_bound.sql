-- At most one row: the upper bound of the item that has :offset items with higher bounds, and the
-- model's mean. A dot product is at most the product of the two norms, so no score can exceed
-- the mean + the user's bias + the item's bound.
SELECT bias + norm * :user_norm AS bound, (SELECT mean FROM models WHERE model_key = :model_key)
FROM model_items
WHERE model_key = :model_key
ORDER BY bound DESC
LIMIT 1 OFFSET :offset;
