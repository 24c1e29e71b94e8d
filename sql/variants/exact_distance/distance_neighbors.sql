-- One row per item and neighbor of it, if the browsed model is `distance`, summed from the ratings.
SELECT
    item.item_id,
    (SELECT item_id FROM item_keys WHERE item_key = other_key) AS other_id,
    1 / (1 + sum(sq_diff)) AS similarity,
    source.name AS model
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN co_ratings ON co_ratings.item_key = item.item_key
WHERE source.shape = 'distance'
GROUP BY other_key, item.item_id;
