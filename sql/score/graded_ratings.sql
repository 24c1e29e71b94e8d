-- One row per model and rating. Its "grade" is the rating after the model's piecewise linear
-- transform, and `item_base` is what the model expects of the item before it knows the user.
SELECT
    models.model_key,
    profiles.user_key,
    profiles.item_key,
    profiles.rating,
    profiles.rated_at,
    grades.intercept + grades.slope * profiles.rating AS grade,
    models.mean + coalesce(model_items.bias, 0) AS item_base,
    models.centered
FROM models
CROSS JOIN profiles
CROSS JOIN model_grades AS grades
    ON grades.model_key = models.model_key
    AND profiles.rating >= grades.low AND profiles.rating < grades.high
LEFT JOIN model_items
    ON model_items.model_key = models.model_key AND model_items.item_key = profiles.item_key;
