-- One row: how much there is, and how many rows the self-join yields.
SELECT
    CAST(total(rating_count) AS INTEGER) AS ratings,
    count(*) AS users,
    (SELECT count(*) FROM item_keys WHERE rating_count > 0) AS items,
    CAST(total(rating_count * rating_count) AS INTEGER) AS joined_rows
FROM user_keys
WHERE rating_count > 0;
