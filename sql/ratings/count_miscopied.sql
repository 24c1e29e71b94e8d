-- One row: how many ratings the mirror lacks or has wrong, plus how many it has to spare.
WITH matched AS (
    SELECT count(*) AS n
    FROM timed_ratings AS ratings
    CROSS JOIN user_keys USING (user_id)
    CROSS JOIN item_keys USING (item_id)
    CROSS JOIN keyed_ratings AS mirror
        ON mirror.user_key = user_keys.user_key AND mirror.item_key = item_keys.item_key
    WHERE mirror.rating = ratings.rating AND mirror.rated_at IS ratings.rated_at
)

SELECT max((SELECT count(*) FROM ratings), (SELECT count(*) FROM keyed_ratings)) - n FROM matched;
