-- One row: what the incoming ratings add to each number of queries/size.sql, at most.
SELECT
    CAST(total(gain) AS INTEGER),
    (
        SELECT count(DISTINCT item_key) FROM incoming CROSS JOIN item_keys USING (item_key)
        WHERE fate = 'added' AND rating_count = 0
    ),
    CAST(total(gain * (gain + 2 * rating_count)) AS INTEGER)
FROM (
    SELECT user_key, sum(fate = 'added') - sum(fate = 'removed') AS gain
    FROM incoming
    GROUP BY user_key
)
CROSS JOIN user_keys USING (user_key);
