-- At most one row: the model that gives items their neighbors. That is the browsed model or, in a
-- blend, the member with the largest weight among those that relate items to each other.
SELECT
    models.model_key,
    models.shape,
    models.centered,
    models.leads,
    served.name
FROM browsed_model
-- The unary + stops SQLite from building a temporary index for this one lookup.
CROSS JOIN models ON +models.served_key = browsed_model.served_key
CROSS JOIN models AS served ON served.model_key = models.served_key
WHERE models.shape IN ('distance', 'affinity', 'item_weights', 'sequences')
    OR models.model_key IN (SELECT model_key FROM factor_ridges)
ORDER BY models.blend_weight DESC, models.member_index
LIMIT 1;
