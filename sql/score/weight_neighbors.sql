-- One row per item and neighbor of it, in a model of item weights. An item's neighbors are the
-- items whose ratings add to its score. Weights are stored by rated item, so each one is looked up.
SELECT item.item_id, other.item_id AS other_id, weight AS similarity, source.name AS model
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN item_keys AS other
CROSS JOIN item_weights
    ON item_weights.model_key = source.model_key
    AND item_weights.rated_key = other.item_key
    AND item_weights.item_key = item.item_key
WHERE source.shape = 'item_weights' AND NOT source.leads AND (weight > 0 OR source.centered);
