-- One row: the statistics of all ratings that `affinity` needs. The mean and the variance leave out
-- outliers, or one amount of a million would change every list. Ratings are grouped by their number
-- of digits. Counting up from the commonest group, the first rare group and all above it are
-- outliers.
WITH
common AS (
    SELECT digits, ratings FROM magnitudes
    WHERE 4 * ratings >= (SELECT min(max(ratings), 80) FROM magnitudes)
),

usual AS (
    SELECT sum(rating_sum) / sum(ratings) AS mean, sum(square_sum) / sum(ratings) AS square
    FROM magnitudes
    WHERE digits <= (
        SELECT min(digits) FROM common
        WHERE digits >= (SELECT digits FROM magnitudes ORDER BY ratings DESC, digits LIMIT 1)
            AND digits + 1 NOT IN (SELECT digits FROM common)
    )
)

SELECT
    mean,
    -- Infinite if all ratings are equal, apart from rounding, so that differences have no effect.
    iif(square - mean * mean > 1e-9 * mean * mean, square - mean * mean, 1e999) AS variance,
    -- This many average users have 2,000 ratings in all. An item with more raters shares a single
    -- rater with much of the catalogue. Those pairs are noise and would take a third of a list's
    -- time, so such an item needs two co-raters for a pair to count.
    (SELECT 2000.0 * users / ratings FROM totals) AS few_raters
FROM usual;
