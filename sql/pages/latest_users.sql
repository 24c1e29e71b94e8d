-- One row per user of the ten who were active last.
SELECT user_id, rating_count, latest
FROM (
    SELECT user_key, max(rated_at) AS latest
    FROM keyed_ratings
    GROUP BY user_key
    ORDER BY latest DESC
    LIMIT 10
)
CROSS JOIN user_keys USING (user_key)
ORDER BY latest DESC;
