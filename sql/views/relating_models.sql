-- One row per model, or member of a blend, that relates items to each other.
SELECT model_key, served_key, shape, centered, leads, blend_weight, member_index
FROM models
WHERE shape IN ('distance', 'affinity', 'item_weights', 'sequences')
    OR model_key IN (SELECT model_key FROM factor_ridges);
