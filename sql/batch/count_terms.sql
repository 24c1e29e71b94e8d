-- One row: an estimate of how many rows of `pairs` the incoming ratings change or look up, if an
-- item has at most :most_rows of them.
SELECT total(writes * min(items, :most_rows) + max(items - writes, 0) * min(writes, :most_rows)) / 2
FROM (
    SELECT count(*) AS writes, user_keys.rating_count + sum(outcome = 'added') AS items
    FROM incoming CROSS JOIN user_keys USING (user_key)
    WHERE outcome IN ('added', 'changed', 'removed')
    GROUP BY user_key
);
