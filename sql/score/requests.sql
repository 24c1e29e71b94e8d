-- One row per user and model to score: the model that serves them, or each member of that blend.
-- Here and below, CROSS JOIN fixes the order of the loops.
SELECT served.user_id, served.user_key, models.model_key, models.shape
FROM served_models AS served
CROSS JOIN models ON models.served_key = served.served_key;
