-- One row: how many rows of the self-join a list must sum because their item pairs are not stored.
-- To be quick itself, it stops counting after :limit raters, and then returns infinity.
SELECT iif(count(*) < :limit, total(rating_count), 1e999)
FROM (
    SELECT user_keys.rating_count
    FROM sources
    CROSS JOIN keyed_ratings ON keyed_ratings.item_key = sources.rated_key
    CROSS JOIN user_keys ON user_keys.user_key = keyed_ratings.user_key
    WHERE sources.shape = 'distance' OR NOT (SELECT pairs_stored FROM state)
    LIMIT :limit
);
