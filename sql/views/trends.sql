-- One row per item with a rating or recent activity, and how much of that it has. What is h + f
-- weeks old, with h whole, counts (1 - f/2) / 2^h, and after five weeks nothing.
WITH
period AS MATERIALIZED (SELECT now, now - 5 * 604800 AS since, horizon FROM present, horizon),

ages AS (
    SELECT item_key, max(now - acted_at, 0) / 604800.0 AS weeks
    FROM period CROSS JOIN event_activity ON acted_at > since AND acted_at <= horizon
    UNION ALL
    SELECT item_key, max(now - acted_at, 0) / 604800.0
    FROM period CROSS JOIN rating_activity ON acted_at > since AND acted_at <= horizon
    UNION ALL
    SELECT item_key, NULL FROM item_keys WHERE rating_count > 0
)

SELECT
    item_key,
    total((1 - (weeks - CAST(weeks AS INTEGER)) / 2) / (1 << CAST(weeks AS INTEGER))) AS recent,
    (SELECT rating_count FROM item_keys WHERE item_key = ages.item_key) AS rating_count
FROM ages
GROUP BY item_key;
