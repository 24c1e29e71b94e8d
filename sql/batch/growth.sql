-- One row: an upper bound on what the incoming ratings add to each number in ratings/size.sql.
SELECT
    CAST(total(gain) AS INTEGER),
    (
        SELECT count(DISTINCT item_key) FROM incoming CROSS JOIN item_keys USING (item_key)
        WHERE outcome = 'added' AND rating_count = 0
    ),
    CAST(total(gain * (gain + 2 * rating_count)) AS INTEGER)
FROM (
    SELECT user_key, sum(outcome = 'added') - sum(outcome = 'removed') AS gain
    FROM incoming
    GROUP BY user_key
)
CROSS JOIN user_keys USING (user_key);
