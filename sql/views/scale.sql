-- One row: what `affinity` needs to know of all the ratings. The mean and the variance leave out
-- outliers, or one amount of a million would change every list. Going up from the commonest number
-- of digits, outliers start at the first that few ratings have.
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
    -- Infinite where all ratings are equal, but for rounding, so that no difference counts.
    iif(square - mean * mean > 1e-9 * mean * mean, square - mean * mean, 1e999) AS variance,
    -- More raters than this have some 2,000 ratings between them, and pair their item with much of
    -- the catalogue by one of them alone. Such pairs are noise, and a third of a list's time.
    (SELECT 2000.0 * users / ratings FROM totals) AS few_raters
FROM usual;
