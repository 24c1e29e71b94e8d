-- One row per run of 16 factors of a user whom a model was trained on, each with their bias.
SELECT bias, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15
FROM model_users
LEFT JOIN user_factors USING (model_key, user_key)
WHERE model_key = :model AND user_key = :user AND trained
ORDER BY part;
