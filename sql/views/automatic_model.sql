-- One row: the built-in model that suits the size of the data, and the model that serves until the
-- owner chooses one. The two are the same, unless no item pairs are stored: then the earliest
-- trained model that only ranks is served, if there is one.
SELECT
    model_key AS built_in_key,
    coalesce(
        (
            SELECT min(trained.model_key)
            FROM state CROSS JOIN models AS trained
            WHERE NOT state.pairs_stored AND trained.trained_at AND NOT trained.predicts_ratings
        ),
        model_key
    ) AS served_key
FROM models
-- `distance` is made for the contest's sizes.
WHERE name = (SELECT iif(users <= 50 AND items <= 200, 'distance', 'affinity') FROM totals);
