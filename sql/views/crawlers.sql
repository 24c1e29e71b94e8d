-- One row per "crawler": a user who has far more items than a person would. They have over 200,
-- over 50 times the mean, and over a tenth of the catalogue. The first test lets SQLite use a
-- partial index.
SELECT user_key, user_id, rating_count
FROM user_keys
WHERE rating_count > 200
    AND rating_count > (SELECT max(50.0 * ratings / users, items / 10.0) FROM totals);
