-- One row per request and item: the mean and the biases, plus the sum of the neighbors' terms times
-- the item's lift. If the model has a `shrink`, the sum is divided to make a weighted average.
SELECT
    sums.user_id,
    sums.model_key,
    sums.item_key,
    models.mean + coalesce(model_users.bias, 0) + model_items.bias
        + coalesce(model_items.lift, 1) * sums.total / coalesce(models.shrink + sums.total_weight, 1)
        AS score,
    sums.support
FROM (
    SELECT
        user_id, model_key, item_key,
        sum(term) AS total, sum(abs(weight)) AS total_weight, count(*) AS support
    FROM user_weight_terms
    GROUP BY item_key, user_id, model_key
) AS sums
CROSS JOIN models ON models.model_key = sums.model_key
CROSS JOIN model_items
    ON model_items.model_key = sums.model_key AND model_items.item_key = sums.item_key
LEFT JOIN user_keys ON user_keys.user_id = sums.user_id
-- A visitor has no row in user_keys, and has the key 0.
LEFT JOIN model_users
    ON model_users.model_key = sums.model_key
    AND model_users.user_key = coalesce(user_keys.user_key, 0);
