-- At most one row: the latest time in the activity, but for one in twenty, up to nine, that may be
-- strays. An old export so has trends too.
SELECT acted_at AS now
FROM (
    SELECT acted_at, row_number() OVER (ORDER BY acted_at DESC) AS place, count(*) OVER () AS n
    FROM (
        SELECT * FROM (
            SELECT acted_at FROM event_activity WHERE acted_at <= (SELECT * FROM horizon)
            ORDER BY acted_at DESC LIMIT 180
        )
        UNION ALL
        SELECT * FROM (
            SELECT acted_at FROM rating_activity WHERE acted_at <= (SELECT * FROM horizon)
            ORDER BY acted_at DESC LIMIT 180
        )
    )
)
WHERE place = 1 + min(n / 20, 9);
