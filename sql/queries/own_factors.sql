-- One row per run of 16 factors that a user has in a model, or in each member of a blend, with
-- their bias there. A member in which they have none has one row, with NULL for each.
SELECT
    model_key,
    coalesce(bias, 0),
    f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15
FROM requests
LEFT JOIN model_users USING (model_key, user_key)
LEFT JOIN user_factors USING (model_key, user_key)
WHERE shape = 'factors'
ORDER BY model_key DESC, part;
