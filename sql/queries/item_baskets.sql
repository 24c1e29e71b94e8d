-- One row per basket that gained an item. No index of events starts with the item, so they are
-- found through those who can have any: its raters, the users who turned it down, and guests.
SELECT DISTINCT basket_id
FROM (
    SELECT user_id
    FROM item_keys CROSS JOIN keyed_ratings USING (item_key) CROSS JOIN user_keys USING (user_key)
    WHERE item_id = :item_id
    UNION ALL
    SELECT user_id FROM turned_down WHERE item_id = :item_id
    UNION ALL
    SELECT NULL
) AS buyers
CROSS JOIN weighed_events AS line ON line.user_id IS buyers.user_id AND line.item_id = :item_id
WHERE basket_id <> '' AND worth > 0;
