-- One row per shape that a request may need. Before 3.39, SQLite works out a joined subquery even
-- if no row reaches it, or its WHERE is false, so the dear ones ask this in a LIMIT.
SELECT shape
FROM models
WHERE served_key IN (
    SELECT served_key FROM default_models
    UNION ALL
    SELECT model_key FROM experiments CROSS JOIN models ON name IN (model_a, model_b)
    WHERE stopped_at IS NULL
);
