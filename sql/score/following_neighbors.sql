-- One row per item and neighbor of it, in a model that sets `leads`. An item's neighbors are then
-- the items that it leads to: those that come next in a history, or are in the same basket.
SELECT item.item_id, other.item_id AS other_id, weight AS similarity, source.name AS model
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN item_weights
    ON item_weights.model_key = source.model_key AND item_weights.rated_key = item.item_key
CROSS JOIN item_keys AS other ON other.item_key = item_weights.item_key
WHERE source.leads AND weight > 0 AND other.item_key <> item.item_key;
