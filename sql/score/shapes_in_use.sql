-- One row per model that serves anyone, with its shape. Before 3.39, SQLite computes a joined
-- subquery even if no row reaches it or its WHERE is false. An expensive one avoids that with a
-- LIMIT of 0 unless its shape is listed here.
SELECT shape
FROM models
WHERE served_key IN (
    SELECT served_key FROM default_models
    UNION ALL
    SELECT model_key FROM experiments CROSS JOIN models ON name IN (model_a, model_b)
    WHERE stopped_at IS NULL
);
