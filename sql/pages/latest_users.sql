-- One row per user of the ten who were active last. A log is read backwards until it has given ten.
-- Star ratings have no index by time, so they are all read.
SELECT
    user_id,
    rating_count,
    (SELECT max(rated_at) FROM keyed_ratings WHERE user_key = user_keys.user_key) AS latest
FROM user_keys
WHERE user_key IN (
    SELECT * FROM (
        SELECT DISTINCT user_key
        FROM events INDEXED BY events_by_time CROSS JOIN user_keys USING (user_id)
        ORDER BY acted_at DESC
        LIMIT (SELECT iif(totalled, min(users, 10), 0) FROM state, totals)
    )
    UNION ALL
    SELECT * FROM (
        SELECT user_key FROM keyed_ratings
        GROUP BY user_key
        ORDER BY max(rated_at) DESC
        LIMIT (SELECT iif(totalled, 0, 10) FROM state)
    )
)
ORDER BY latest DESC;
