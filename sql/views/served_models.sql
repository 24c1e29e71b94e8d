-- One row per user: the model of their arm in the running experiment, else the default.
SELECT
    user_keys.user_id,
    user_keys.user_key,
    coalesce(
        (
            SELECT models.model_key
            FROM experiments
            CROSS JOIN assignments USING (experiment_key)
            CROSS JOIN models ON models.name = assignments.model
            WHERE experiments.stopped_at IS NULL AND assignments.user_id = user_keys.user_id
        ),
        (SELECT default_key FROM state)
    ) AS served_key
FROM user_keys;
