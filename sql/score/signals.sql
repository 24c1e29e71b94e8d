-- One row per model and rating, with x: the value that weights or factors are multiplied by. It is
-- the grade or, in a centered model, the grade's residual, times the model's decay for the rating's
-- time.
SELECT
    graded.model_key,
    graded.user_key,
    graded.item_key,
    graded.rating,
    CASE
        WHEN graded.centered THEN graded.grade - graded.item_base - coalesce(model_users.bias, 0)
        ELSE graded.grade
    END * coalesce(steps.weight, 1) AS x
FROM graded_ratings AS graded
LEFT JOIN model_users
    ON model_users.model_key = graded.model_key AND model_users.user_key = graded.user_key
LEFT JOIN model_steps AS steps ON steps.model_key = graded.model_key AND steps.low = (
    SELECT max(low) FROM model_steps WHERE model_key = graded.model_key AND low <= graded.rated_at
);
