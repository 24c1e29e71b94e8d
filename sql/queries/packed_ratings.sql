-- One row per user, with their items and their ratings in quarters, each as one text. A rating
-- that is no whole number of quarters is left out: text might not keep all its digits.
SELECT
    user_key,
    count(*),
    group_concat(item_key),
    group_concat(
        CASE CAST(rating * 4 AS INTEGER) WHEN rating * 4 THEN CAST(rating * 4 AS INTEGER) END
    )
FROM keyed_ratings
GROUP BY user_key;
