-- One row: the keys of a range of users' ratings, and those ratings in quarters, each as one text.
-- A rating that is no whole number of quarters is left out: text might not keep all its digits.
SELECT
    group_concat(user_key << 32 | item_key),
    group_concat(
        CASE CAST(rating * 4 AS INTEGER) WHEN rating * 4 THEN CAST(rating * 4 AS INTEGER) END
    )
FROM keyed_ratings
WHERE user_key BETWEEN ? AND ?;
