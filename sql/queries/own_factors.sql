-- One row per group of 16 factors that the user has in a model, or in each member of a blend, with
-- their bias there. If they have no factors in a model, it has one row whose factors are NULL.
SELECT
    model_key,
    coalesce(bias, 0),
    f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15
FROM requests
LEFT JOIN model_users USING (model_key, user_key)
LEFT JOIN user_factors USING (model_key, user_key)
WHERE shape = 'factors'
ORDER BY member_index, part;
