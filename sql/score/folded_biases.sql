-- One row per late user of a model that has user biases.
SELECT
    late.model_key,
    late.user_key,
    sum(graded.grade - graded.item_base) / (count(*) + late.damping) AS bias
FROM late_users AS late
CROSS JOIN graded_ratings AS graded
    ON graded.model_key = late.model_key AND graded.user_key = late.user_key
WHERE late.damping IS NOT NULL
GROUP BY late.user_key, late.model_key;
