-- One row: how many ratings differ between `ratings` and `keyed_ratings`. It is 0 only if the two
-- agree.
WITH matched AS (
    SELECT count(*) AS n
    FROM timed_ratings AS ratings
    CROSS JOIN user_keys USING (user_id)
    CROSS JOIN item_keys USING (item_id)
    CROSS JOIN keyed_ratings AS keyed
        ON keyed.user_key = user_keys.user_key AND keyed.item_key = item_keys.item_key
    WHERE keyed.rating = ratings.rating AND keyed.rated_at IS ratings.rated_at
)

SELECT max((SELECT count(*) FROM ratings), (SELECT count(*) FROM keyed_ratings)) - n FROM matched;
