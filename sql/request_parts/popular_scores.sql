-- One row per rated item, scored by its number of ratings.
SELECT item_key, CAST(rating_count AS REAL) AS score, rating_count AS support
FROM item_keys
WHERE rating_count > 0;
