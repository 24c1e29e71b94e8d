-- At most one row: the named model, else the one that serves the user, else the default.
SELECT
    model_key,
    name,
    shape,
    (SELECT group_concat(shape) FROM models AS member WHERE member.served_key = models.model_key),
    predicts_ratings,
    lowest,
    highest,
    ordinal,
    seed,
    trained_at,
    state.pairs_stored
FROM models, state
WHERE CASE
    WHEN :name IS NOT NULL THEN name = :name
    ELSE model_key = coalesce(
        (SELECT served_key FROM served_models WHERE user_key = :user_key), state.default_key
    )
END;
