-- One row: the numbers of ratings, of rated items, and of rows that the self-join yields before it
-- groups them.
SELECT ratings, items, (SELECT CAST(total(rating_count * rating_count) AS INTEGER) FROM user_keys)
FROM totals;
