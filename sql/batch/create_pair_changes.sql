-- One row per side of a pair that the incoming ratings will change, with how much, in key order.
-- In a cut table, only the rows that are stored count.
CREATE TEMP TABLE pair_changes AS
WITH
users AS MATERIALIZED (
    SELECT user_key, count(*) AS items, sum(moves) AS moving FROM batch_profiles GROUP BY user_key
),

-- A rating that moves has all its user's others as partners. One that stays has those that move.
-- In a cut table, reading an item's stored rows can be quicker than seeking a row for each partner.
sources AS (
    SELECT batch_profiles.*, :cut AND iif(moves, items, moving) > :neighbors AS reads_rows
    FROM users CROSS JOIN batch_profiles USING (user_key)
),

terms AS (
    SELECT a.item_key << 32 | b.item_key AS both_keys, a.old - b.old AS old, a.new - b.new AS new
    FROM sources AS a
    CROSS JOIN batch_profiles AS b INDEXED BY batch_profiles_by_move
        ON b.user_key = a.user_key AND b.moves >= 1 - a.moves AND b.item_key <> a.item_key
    WHERE NOT a.reads_rows AND (NOT :cut OR EXISTS (
        SELECT 1 FROM pairs WHERE item_key = a.item_key AND other_key = b.item_key
    ))
    UNION ALL
    SELECT a.item_key << 32 | b.item_key, a.old - b.old, a.new - b.new
    FROM sources AS a
    CROSS JOIN pairs ON pairs.item_key = a.item_key
    CROSS JOIN batch_profiles AS b ON b.user_key = a.user_key AND b.item_key = pairs.other_key
    WHERE a.reads_rows AND (a.moves OR b.moves)
)

SELECT
    both_keys,
    count(new) - count(old) AS co_raters,
    total(new * new) - total(old * old) AS sum_sq_diff
FROM terms
WHERE old IS NOT NULL OR new IS NOT NULL
GROUP BY both_keys;
