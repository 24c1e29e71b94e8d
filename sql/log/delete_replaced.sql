-- Empties the log for an import that replaces it, but for what an experiment has counted.
DELETE FROM events
WHERE NOT EXISTS (
    SELECT 1 FROM assignments CROSS JOIN experiments USING (experiment_key)
    WHERE assignments.user_id = events.user_id
        AND events.acted_at BETWEEN CAST(exposed_at AS INTEGER) AND coalesce(stopped_at, 1e999)
);
