-- One row per request and item that the user already has, scored by how often and how recently they
-- chose it. Each positive event counts. So does the rating itself, if it is a visitor's or is not a
-- total of events.
SELECT user_id, model_key, item_key, weight * (logged + rated * decay) AS score, events + rated AS support
FROM (
    SELECT
        requests.user_id,
        requests.model_key,
        profiles.item_key,
        coalesce(model_items.own_weight, models.default_weight) AS weight,
        requests.user_key = 0 OR NOT (SELECT totalled FROM state) AS rated,
        coalesce(steps.weight, 1) AS decay,
        (
            SELECT count(*) FROM weighed_events
            WHERE user_id = requests.user_id AND item_id = item_keys.item_id AND worth > 0
        ) AS events,
        (
            SELECT total(coalesce(step.weight, 1))
            FROM weighed_events
            LEFT JOIN model_steps AS step
                ON step.model_key = requests.model_key AND acted_at >= low AND acted_at < high
            WHERE user_id = requests.user_id AND item_id = item_keys.item_id AND worth > 0
        ) AS logged
    FROM requests
    CROSS JOIN models ON models.model_key = requests.model_key
    CROSS JOIN profiles ON profiles.user_key = requests.user_key
    CROSS JOIN item_keys ON item_keys.item_key = profiles.item_key
    LEFT JOIN model_items
        ON model_items.model_key = requests.model_key AND model_items.item_key = profiles.item_key
    LEFT JOIN model_steps AS steps
        ON steps.model_key = requests.model_key
        AND profiles.rated_at >= steps.low AND profiles.rated_at < steps.high
    WHERE requests.shape = 'own_items'
)
WHERE events + rated > 0;
