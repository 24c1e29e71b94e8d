-- One row: the model of a user's arm, else the default.
SELECT name FROM models
WHERE model_key = coalesce(
    (SELECT model_key FROM arms WHERE user_id = ?), (SELECT served_key FROM default_models)
);
