-- In a cut table, stores the pairs that one rating forms for items that are not full. A new item
-- so has neighbors, and is a neighbor, before the strongest pairs are next chosen.
CREATE TRIGGER link_item INSTEAD OF INSERT ON call_link
BEGIN
    -- An item that has lost all its pairs is new again, and one with four times its share is full.
    UPDATE item_keys
    SET is_full = NOT is_full
    WHERE item_key = NEW.item_key AND is_full <> EXISTS (
        SELECT 1 FROM pairs WHERE item_key = NEW.item_key
        LIMIT 1 OFFSET (
            SELECT iif(is_full, 0, 4 * min(neighbors, 1 << 30))
            FROM state CROSS JOIN item_keys AS rated ON rated.item_key = NEW.item_key
        )
    );

    INSERT INTO call_pair
    SELECT iif(rarer, NEW.item_key, other_key), iif(rarer, other_key, NEW.item_key)
    FROM (
        SELECT
            other.item_key AS other_key,
            item.is_full AS item_is_full,
            other.is_full AS other_is_full,
            item.rating_count <= other.rating_count AS rarer
        FROM item_keys AS item
        CROSS JOIN keyed_ratings AS rated ON rated.user_key = NEW.user_key
        CROSS JOIN item_keys AS other ON other.item_key = rated.item_key
        WHERE item.item_key = NEW.item_key AND rated.item_key <> NEW.item_key
            AND NOT (item.is_full AND other.is_full)
        ORDER BY rated.rated_at DESC, rated.item_key DESC
        -- All the user's items, if they have up to twice `neighbors`. The more they have past that,
        -- the fewer of the latest count, or one crawler would fill the file.
        LIMIT (
            SELECT CAST(min(10 + 4.0 * neighbors * neighbors / max(rating_count, 1), 1e9) AS INTEGER)
            FROM state CROSS JOIN user_keys ON user_keys.user_key = NEW.user_key
        )
    ) AS link
    WHERE (NOT item_is_full AND NOT EXISTS (
        SELECT 1 FROM pairs WHERE pairs.item_key = NEW.item_key AND pairs.other_key = link.other_key
    )) OR (NOT other_is_full AND NOT EXISTS (
        SELECT 1 FROM pairs WHERE pairs.item_key = link.other_key AND pairs.other_key = NEW.item_key
    ));
END;
