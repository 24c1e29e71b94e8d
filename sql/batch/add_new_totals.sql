-- Adds to `incoming` the new total of each stale user-item pair, with what it does to the stored
-- rating.
WITH wanted AS MATERIALIZED (SELECT * FROM new_totals)

INSERT INTO incoming (user_key, item_key, rating, rated_at, outcome)
SELECT DISTINCT
    user_key,
    item_key,
    wanted.total,
    wanted.rated_at,
    CASE
        WHEN wanted.total <= wanted.threshold THEN 'removed'
        WHEN stored.rating IS NULL THEN 'added'
        WHEN stored.rating <> wanted.total THEN 'changed'
        ELSE iif(stored.rated_at IS wanted.rated_at, 'unchanged', 'retimed')
    END
FROM wanted
CROSS JOIN user_keys USING (user_id)
CROSS JOIN item_keys USING (item_id)
LEFT JOIN keyed_ratings AS stored USING (user_key, item_key)
WHERE wanted.total > wanted.threshold OR stored.rating IS NOT NULL;
