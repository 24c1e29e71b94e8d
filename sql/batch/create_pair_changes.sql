-- One row per side of a pair that the incoming ratings will change, with how much, in key order.
-- A changed rating moves twice: its old value out and its new one in.
CREATE TEMP TABLE pair_changes AS
WITH
moved AS MATERIALIZED (
    SELECT user_key, item_key, stored.rating, -1 AS sign
    FROM incoming CROSS JOIN keyed_ratings AS stored USING (user_key, item_key)
    WHERE fate IN ('changed', 'removed')
    UNION ALL
    SELECT user_key, item_key, rating, 1 FROM incoming WHERE fate IN ('added', 'changed')
),

-- What a moved rating pairs with: its user's ratings that stay, and those that move the same way.
partners AS MATERIALIZED (
    SELECT user_key, item_key, rating, 0 AS sign
    FROM keyed_ratings
    WHERE user_key IN (SELECT user_key FROM moved)
        AND user_key << 32 | item_key NOT IN (SELECT user_key << 32 | item_key FROM moved)
    UNION ALL
    SELECT * FROM moved
)

SELECT
    iif(side.forward, a.item_key << 32 | b.item_key, b.item_key << 32 | a.item_key) AS both_keys,
    sum(a.sign) AS co_raters,
    sum(a.sign * (a.rating - b.rating) * (a.rating - b.rating)) AS sum_sq_diff
FROM (SELECT 1 AS forward UNION ALL SELECT 0) AS side
CROSS JOIN moved AS a
CROSS JOIN partners AS b ON b.user_key = a.user_key AND b.item_key <> a.item_key
WHERE b.sign = 0 OR (b.sign = a.sign AND side.forward)
GROUP BY both_keys;
