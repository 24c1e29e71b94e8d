-- One row: an estimate of how many item pairs the added ratings would store in a cut table.
SELECT total(min(added, 2 * :neighbors) * min(items, 2 * :neighbors))
FROM (
    SELECT sum(NOT is_full) AS added, user_keys.rating_count + count(*) AS items
    FROM incoming CROSS JOIN user_keys USING (user_key) CROSS JOIN item_keys USING (item_key)
    WHERE outcome = 'added'
    GROUP BY user_key
);
