-- Keeps keyed_ratings equal to ratings. REPLACE removes a row without firing a delete trigger,
-- but the mirror still holds that row, so deleting the new key here takes its terms out.
-- The client's conflict clause would override OR IGNORE, hence NOT EXISTS.
CREATE TRIGGER mirror_rating INSTEAD OF INSERT ON call_mirror
BEGIN
    DELETE FROM keyed_ratings
    WHERE user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.old_user)
        AND item_key = (SELECT item_key FROM item_keys WHERE item_id = NEW.old_item);

    DELETE FROM keyed_ratings
    WHERE user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.user_id)
        AND item_key = (SELECT item_key FROM item_keys WHERE item_id = NEW.item_id);

    INSERT INTO user_keys (user_id)
    SELECT NEW.user_id
    WHERE NEW.user_id IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM user_keys WHERE user_id = NEW.user_id);

    INSERT INTO item_keys (item_id)
    SELECT NEW.item_id
    WHERE NEW.item_id IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM item_keys WHERE item_id = NEW.item_id);

    INSERT INTO keyed_ratings (user_key, item_key, rating, rated_at)
    SELECT user_key, item_key, NEW.rating, rated_at
    FROM user_keys CROSS JOIN item_keys LEFT JOIN timed_ratings USING (user_id, item_id)
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id;

    INSERT INTO call_time VALUES (NEW.user_id, NEW.item_id);

    INSERT INTO call_adjust
    VALUES (NEW.old_user, NEW.old_item, NULL), (NEW.user_id, NEW.item_id, NEW.rating);

    DELETE FROM user_keys WHERE user_id = NEW.old_user AND rating_count = 0;

    UPDATE user_keys SET rating_count = rating_count -- has them folded in
    WHERE user_id = NEW.old_user AND user_id IS NOT NEW.user_id;

    UPDATE state SET changes = changes + 1;
END;
