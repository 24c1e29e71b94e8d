-- In a cut table: stores the missing item pairs that one rating forms, if either item is not full.
-- That gives a new item neighbors, and makes it a neighbor, without waiting for the next choice of
-- the strongest pairs.
CREATE VIEW call_store_new_pairs (user_key, item_key) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER store_new_pairs INSTEAD OF INSERT ON call_store_new_pairs
BEGIN
    -- An item becomes full with over 4 × `neighbors` rows, and stops being full when it has none.
    UPDATE item_keys
    SET is_full = NOT is_full
    WHERE item_key = NEW.item_key AND is_full <> EXISTS (
        SELECT 1 FROM pairs WHERE item_key = NEW.item_key
        LIMIT 1 OFFSET (
            SELECT iif(is_full, 0, 4 * min(neighbors, 1 << 30))
            FROM state CROSS JOIN item_keys AS rated ON rated.item_key = NEW.item_key
        )
    );

    INSERT INTO call_store_pair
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
        -- This takes all the user's items if they have at most 2 × `neighbors`. Past that it takes
        -- only their latest, and fewer the more they have, or one crawler would fill the file.
        LIMIT (
            SELECT CAST(min(10 + 4.0 * neighbors * neighbors / max(rating_count, 1), 1e9) AS INTEGER)
            FROM state CROSS JOIN user_keys ON user_keys.user_key = NEW.user_key
        )
    ) AS candidate
    WHERE (NOT item_is_full AND NOT EXISTS (
        SELECT 1 FROM pairs
        WHERE pairs.item_key = NEW.item_key AND pairs.other_key = candidate.other_key
    )) OR (NOT other_is_full AND NOT EXISTS (
        SELECT 1 FROM pairs
        WHERE pairs.item_key = candidate.other_key AND pairs.other_key = NEW.item_key
    ));
END;
