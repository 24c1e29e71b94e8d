-- Takes in the stale pairs whose ratings are not those that are due.
WITH due AS MATERIALIZED (SELECT * FROM new_totals)

INSERT INTO incoming (user_key, item_key, rating, rated_at, outcome)
SELECT DISTINCT
    user_key,
    item_key,
    due.total,
    due.rated_at,
    CASE
        WHEN due.total <= due.threshold THEN 'removed'
        WHEN stored.rating IS NULL THEN 'added'
        WHEN stored.rating <> due.total THEN 'changed'
        ELSE iif(stored.rated_at IS due.rated_at, 'unchanged', 'retimed')
    END
FROM due
CROSS JOIN user_keys USING (user_id)
CROSS JOIN item_keys USING (item_id)
LEFT JOIN keyed_ratings AS stored USING (user_key, item_key)
WHERE due.total > due.threshold OR stored.rating IS NOT NULL;
