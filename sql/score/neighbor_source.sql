-- At most one row: the browsed model, or that blend's heaviest member, if it relates items.
SELECT
    models.model_key,
    models.shape,
    models.centered,
    models.leads,
    served.name
FROM browsed_model
CROSS JOIN models USING (served_key)
CROSS JOIN models AS served ON served.model_key = models.served_key
WHERE models.shape IN ('distance', 'affinity', 'item_weights', 'sequences')
    OR models.model_key IN (SELECT model_key FROM factor_ridges)
ORDER BY models.blend_weight DESC, models.model_key DESC
LIMIT 1;
