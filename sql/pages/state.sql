-- One row: the models for lists and carts, whether the first was chosen, and the kind of ratings.
SELECT
    models.name AS model,
    (SELECT name FROM cart_model CROSS JOIN models ON model_key = cart_model.served_key)
        AS cart_model,
    state.chosen_key IS NULL AS automatic,
    state.totalled,
    (SELECT model_a || ' against ' || model_b FROM experiments WHERE stopped_at IS NULL) AS experiment
FROM state, default_models
CROSS JOIN models ON models.model_key = default_models.served_key;
