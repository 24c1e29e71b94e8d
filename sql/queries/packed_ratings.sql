-- One row: the keys of a range of users' ratings, those ratings in quarters and, if asked for,
-- their times, each as one text. A number that is not whole is left out: text might lose digits.
SELECT
    group_concat(user_key << 32 | item_key),
    group_concat(
        CASE CAST(rating * 4 AS INTEGER) WHEN rating * 4 THEN CAST(rating * 4 AS INTEGER) END
    ),
    group_concat(CASE WHEN :timed AND typeof(rated_at) <> 'real' THEN coalesce(rated_at, :no_time) END)
FROM keyed_ratings
WHERE user_key BETWEEN :first AND :last;
