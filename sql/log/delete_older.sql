-- Deletes the events from before a time, or with NULL all of them, except those that the latest
-- experiment has counted.
DELETE FROM events
WHERE (:before IS NULL OR acted_at < :before) AND NOT EXISTS (
    SELECT 1 FROM assignments CROSS JOIN experiments USING (experiment_key)
    WHERE assignments.user_id = events.user_id
        AND experiment_key = (SELECT max(experiment_key) FROM experiments)
        AND events.acted_at BETWEEN CAST(exposed_at AS INTEGER) AND coalesce(stopped_at, 1e999)
);
