-- One row per job, with the model that does it outside an experiment. `again` has a row only once
-- a model is chosen for it, since it can do without one.
SELECT 'ranking' AS job, served_key AS model_key FROM default_models
UNION ALL
SELECT 'cart', served_key FROM cart_model
UNION ALL
SELECT 'next', coalesce((SELECT model_key FROM job_models WHERE job = 'next'), served_key)
FROM cart_model
UNION ALL
SELECT 'again', model_key FROM job_models WHERE job = 'again'
UNION ALL
SELECT 'rating', predictor_key FROM default_models;
