-- One row per model or blend member that scores the item for the user, with its score and all that
-- goes into it besides the terms: the mean, the biases, the divisor and the weight in the blend.
SELECT
    models.model_key,
    coalesce(models.name, models.member_label) AS label,
    iif(models.shape = 'distance', 0, models.shrink) AS shrink,
    (SELECT sum(liking) FROM sources WHERE shape = 'affinity' AND model_key = models.model_key)
        AS liking,
    iif(
        models.shape = 'affinity', (SELECT lift FROM lifts WHERE item_key = :item_key), model_items.lift
    ) AS lift,
    models.shape,
    models.blend_weight,
    served.intercept,
    iif(served.predicts_ratings, served.total_weight, NULL) AS total_weight,
    models.mean,
    coalesce(model_users.bias, 0) AS user_bias,
    coalesce(model_items.bias, 0) AS item_bias,
    models.model_key IN (SELECT model_key FROM factor_ridges) AS has_factors,
    scores.score
FROM shape_scores AS scores
CROSS JOIN models ON models.model_key = scores.model_key
CROSS JOIN models AS served ON served.model_key = models.served_key
LEFT JOIN model_users
    ON model_users.model_key = models.model_key AND model_users.user_key = :user_key
LEFT JOIN model_items
    ON model_items.model_key = models.model_key AND model_items.item_key = :item_key
WHERE scores.item_key = :item_key
ORDER BY models.member_index;
