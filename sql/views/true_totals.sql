-- One row: what `totals` should hold.
SELECT
    (SELECT count(*) FROM user_keys WHERE rating_count > 0) AS users,
    (SELECT count(*) FROM item_keys WHERE rating_count > 0) AS items,
    count(*) AS ratings,
    total(rating) AS rating_sum,
    total(rating * rating) AS square_sum,
    min(rating) AS lowest,
    max(rating) AS highest
FROM keyed_ratings;
