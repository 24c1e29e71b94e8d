-- One row: the default model, whether someone chose it, and what kind of ratings there are.
SELECT
    models.name AS model,
    state.chosen_key IS NULL AS automatic,
    state.totalled,
    (SELECT model_a || ' against ' || model_b FROM experiments WHERE stopped_at IS NULL) AS experiment
FROM state, default_models
CROSS JOIN models ON models.model_key = default_models.served_key;
