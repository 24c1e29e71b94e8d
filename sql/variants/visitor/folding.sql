-- One row per factor model and rating of the visitor's, with its x (see signals.sql).
SELECT model_key, user_key, item_key, x
FROM folded_users CROSS JOIN signals USING (model_key, user_key)
WHERE shape = 'factors';
