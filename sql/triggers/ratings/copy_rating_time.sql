-- Converts a rating's time from milliseconds (or finer) to seconds, and copies it to
-- `keyed_ratings`.
CREATE VIEW call_copy_rating_time (user_id, item_id) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER copy_rating_time INSTEAD OF INSERT ON call_copy_rating_time
BEGIN
    UPDATE ratings
    SET rated_at = rated_at / (SELECT max(per_second) FROM time_units WHERE rated_at >= least)
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id AND rated_at BETWEEN 1e11 AND 1e20;

    UPDATE keyed_ratings
    SET rated_at = (
        SELECT rated_at FROM timed_ratings WHERE user_id = NEW.user_id AND item_id = NEW.item_id
    )
    WHERE user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.user_id)
        AND item_key = (SELECT item_key FROM item_keys WHERE item_id = NEW.item_id);
END;
