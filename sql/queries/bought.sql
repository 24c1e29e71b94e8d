-- One row per item that a user has bought and kept: the most often bought first, then the best
-- rated, then the latest. A play, an event with no kind and a star rating count as purchases.
SELECT item_id, times, (SELECT title FROM items WHERE items.item_id = own.item_id) AS title
FROM (
    SELECT
        item_keys.item_id,
        item_keys.id_order,
        iif((SELECT totalled FROM state), NULL, keyed_ratings.rating) AS stars,
        keyed_ratings.rated_at,
        iif(NOT (SELECT totalled FROM state), 1, (
            SELECT count(*) FROM weighed_events
            WHERE user_id = user_keys.user_id AND item_id = item_keys.item_id AND worth > 0
                AND coalesce(usual_kind, '') IN ('', 'purchase', 'play')
        )) AS times
    FROM user_keys
    CROSS JOIN keyed_ratings USING (user_key)
    CROSS JOIN item_keys USING (item_key)
    WHERE user_keys.user_id = :user_id AND item_keys.item_id NOT IN hidden_items
    LIMIT -1 OFFSET 0  -- stops SQLite from inlining this, which would count each item three times
) AS own
WHERE times > 0
ORDER BY times DESC, stars DESC, rated_at DESC, id_order, item_id;
