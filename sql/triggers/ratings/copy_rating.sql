-- Applies one write on `ratings` to `keyed_ratings`, its copy under integer keys, whose own
-- triggers update the item pairs and the counts. The old ids are NULL for an insert, and the new
-- ones for a delete.
CREATE VIEW call_copy_rating (old_user, old_item, user_id, item_id, rating)
AS SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER copy_rating INSTEAD OF INSERT ON call_copy_rating
BEGIN
    DELETE FROM keyed_ratings
    WHERE user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.old_user)
        AND item_key = (SELECT item_key FROM item_keys WHERE item_id = NEW.old_item);

    -- REPLACE removes a row of `ratings` without firing a delete trigger. The copy still has that
    -- row, and deleting it here takes it out of the item pairs and the counts.
    DELETE FROM keyed_ratings
    WHERE user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.user_id)
        AND item_key = (SELECT item_key FROM item_keys WHERE item_id = NEW.item_id);

    -- NOT EXISTS, because a conflict clause in the client's statement would override OR IGNORE.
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

    INSERT INTO call_copy_rating_time VALUES (NEW.user_id, NEW.item_id);

    INSERT INTO call_record_adjustment
    VALUES (NEW.old_user, NEW.old_item, NULL), (NEW.user_id, NEW.item_id, NEW.rating);

    DELETE FROM user_keys WHERE user_id = NEW.old_user AND rating_count = 0;

    -- A user who only lost a rating has not been folded in yet.
    INSERT INTO call_fold_in_user
    SELECT user_key FROM user_keys WHERE user_id = NEW.old_user AND user_id IS NOT NEW.user_id;

    UPDATE state SET changes = changes + 1;
END;
