-- One row: how many rows the self-join yields for the items in a JSON array of keys.
-- It stops after :limit raters, so as to be quick itself, and then answers infinity.
SELECT iif(count(*) < :limit, total(rating_count), 1e999)
FROM (
    SELECT user_keys.rating_count
    FROM json_each(:item_keys) AS item
    CROSS JOIN keyed_ratings ON keyed_ratings.item_key = item.value
    CROSS JOIN user_keys ON user_keys.user_key = keyed_ratings.user_key
    LIMIT :limit
);
