-- One row per model and user whose bias and factors are recomputed when their ratings change. That
-- is everyone, except the users of a model that was trained before recsql stored offsets.
SELECT models.model_key, user_keys.user_key, models.shape, models.damping
FROM user_keys
CROSS JOIN models
WHERE NOT EXISTS (
    SELECT 1 FROM model_users LEFT JOIN bias_offsets USING (model_key, user_key)
    WHERE model_key = models.model_key AND user_key = user_keys.user_key
        AND trained AND bias_offsets.bias IS NULL
);
