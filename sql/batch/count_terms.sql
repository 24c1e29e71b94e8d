-- One row: about how many terms the incoming ratings add to the pairs or take from them.
SELECT total(writes * (user_keys.rating_count + added / 2.0))
FROM (
    SELECT user_key, sum(iif(fate = 'changed', 2, 1)) AS writes, sum(fate = 'added') AS added
    FROM incoming
    WHERE fate IN ('added', 'changed', 'removed')
    GROUP BY user_key
)
JOIN user_keys USING (user_key);
