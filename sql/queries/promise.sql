-- At most one row: the most that the item in a given place, in that order, could add to the score
-- of a user whose factors have the length :reach, and the mean that it would add to.
SELECT bias + norm * :reach AS most, (SELECT mean FROM models WHERE model_key = :model_key)
FROM model_items
WHERE model_key = :model_key
ORDER BY most DESC
LIMIT 1 OFFSET :place;
