-- One row: how much there is, and how many rows the self-join yields.
SELECT ratings, items, (SELECT CAST(total(rating_count * rating_count) AS INTEGER) FROM user_keys)
FROM totals;
