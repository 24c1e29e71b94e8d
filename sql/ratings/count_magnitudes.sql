-- Fills the emptied table `magnitudes`. If no rating reaches 100, `totals` has the answer already.
INSERT INTO magnitudes (digits, ratings, rating_sum, square_sum)
SELECT 2, ratings, rating_sum, square_sum FROM totals WHERE max(highest, -lowest) < 100
UNION ALL
SELECT
    max(length(CAST(min(abs(rating), 1e18) AS INTEGER)), 2) AS digits,
    count(*),
    total(rating),
    total(rating * rating)
FROM totals CROSS JOIN keyed_ratings
WHERE max(highest, -lowest) >= 100
GROUP BY digits;
