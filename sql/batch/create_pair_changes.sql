-- One row per row of `pairs` that the incoming ratings will change, with the change in each sum, in
-- key order. In a cut table, only rows that are already stored are included.
CREATE TEMP TABLE pair_changes AS
WITH
users AS MATERIALIZED (
    SELECT user_key, count(*) AS items, sum(differs) AS differing
    FROM batch_profiles GROUP BY user_key
),

-- A rating that changes affects its pairs with all the user's other items. One that does not
-- affects only its pairs with those that do. In a cut table, scanning an item's stored rows
-- (`reads_rows`) can be quicker than seeking a row for each of those items.
sources AS (
    SELECT batch_profiles.*, :cut AND iif(differs, items, differing) > :neighbors AS reads_rows
    FROM users CROSS JOIN batch_profiles USING (user_key)
),

terms AS (
    SELECT a.item_key << 32 | b.item_key AS both_keys, a.old - b.old AS old, a.new - b.new AS new
    FROM sources AS a
    CROSS JOIN batch_profiles AS b INDEXED BY batch_profiles_by_differs
        ON b.user_key = a.user_key AND b.differs >= 1 - a.differs AND b.item_key <> a.item_key
    WHERE NOT a.reads_rows AND (NOT :cut OR EXISTS (
        SELECT 1 FROM pairs WHERE item_key = a.item_key AND other_key = b.item_key
    ))
    UNION ALL
    SELECT a.item_key << 32 | b.item_key, a.old - b.old, a.new - b.new
    FROM sources AS a
    CROSS JOIN pairs ON pairs.item_key = a.item_key
    CROSS JOIN batch_profiles AS b ON b.user_key = a.user_key AND b.item_key = pairs.other_key
    WHERE a.reads_rows AND (a.differs OR b.differs)
)

SELECT
    both_keys,
    count(new) - count(old) AS co_raters,
    total(new * new) - total(old * old) AS sum_sq_diff
FROM terms
WHERE old IS NOT NULL OR new IS NOT NULL
GROUP BY both_keys;
