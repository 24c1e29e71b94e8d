-- One row per user in the running experiment, with the model of their arm.
SELECT assignments.user_id, models.model_key, models.predicts_ratings
FROM experiments
CROSS JOIN assignments USING (experiment_key)
CROSS JOIN models ON models.name = assignments.model
WHERE experiments.stopped_at IS NULL;
