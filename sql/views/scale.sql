-- One row: what `affinity` needs to know of all the ratings.
SELECT
    mean,
    -- Infinite where all ratings are equal, but for rounding, so that no difference counts.
    iif(square - mean * mean > 1e-9 * mean * mean, square - mean * mean, 1e999) AS variance,
    -- More raters than this have some 2,000 ratings between them, and pair their item with much of
    -- the catalogue by one of them alone. Such pairs are noise, and a third of a list's time.
    2000.0 * users / ratings AS few_raters
FROM (SELECT *, rating_sum / ratings AS mean, square_sum / ratings AS square FROM totals);
