-- One row per model that has a name: the built-in ones, then the oldest first.
SELECT
    name,
    model_key = (SELECT served_key FROM default_models) AS is_default,
    replace(shape, '_', ' ') AS shape,
    coalesce(state.changes - models.changes, 0) AS changes_since,
    trained_on,
    datetime(trained_at, 'unixepoch') AS trained_at,
    seed,
    spec,
    trained_at IS NOT NULL AND (
        state.changes > models.changes OR catalogue_changes + log_changes > other_changes
    ) AS stale,
    (SELECT group_concat(job, ' ') FROM serving_models WHERE model_key = models.model_key) AS jobs
FROM models, state
WHERE name IS NOT NULL
ORDER BY trained_at IS NOT NULL, model_key;
