-- One row per model and user whose bias and factors do not come from its training.
SELECT models.model_key, user_keys.user_key, models.shape, models.damping
FROM user_keys
CROSS JOIN models
WHERE NOT EXISTS (
    SELECT 1 FROM model_users
    WHERE model_users.model_key = models.model_key
        AND model_users.user_key = user_keys.user_key
        AND model_users.trained
);
