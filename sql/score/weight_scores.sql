-- One row per request and item: the base score plus a weighted sum, or with a shrink, an average.
SELECT
    sums.user_id,
    sums.model_key,
    sums.item_key,
    models.mean + coalesce(model_users.bias, 0) + model_items.bias
        + coalesce(model_items.lift, 1) * sums.total / coalesce(models.shrink + sums.mass, 1)
        AS score,
    sums.terms AS support
FROM weight_sums AS sums
CROSS JOIN models ON models.model_key = sums.model_key
CROSS JOIN model_items
    ON model_items.model_key = sums.model_key AND model_items.item_key = sums.item_key
LEFT JOIN user_keys ON user_keys.user_id = sums.user_id
-- A visitor has no row in user_keys, and the key 0.
LEFT JOIN model_users
    ON model_users.model_key = sums.model_key
    AND model_users.user_key = coalesce(user_keys.user_key, 0);
