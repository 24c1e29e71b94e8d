-- One row: the model that serves lists and the one that predicts ratings, outside an experiment.
SELECT
    coalesce(chosen_key, (SELECT served_key FROM automatic_model)) AS served_key,
    coalesce(
        (SELECT model_key FROM models WHERE model_key = state.predictor_key AND predicts_ratings),
        (SELECT model_key FROM models WHERE model_key = state.chosen_key AND predicts_ratings),
        (SELECT built_in_key FROM automatic_model)
    ) AS predictor_key
FROM state;
