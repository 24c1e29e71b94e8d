-- Passes a star rating to count_action, if it has a valid time.
CREATE VIEW call_count_star_rating (sign, user_key, item_key, rated_at)
AS SELECT NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER count_star_rating INSTEAD OF INSERT ON call_count_star_rating
WHEN NEW.rated_at >= 0 AND NEW.rated_at < 1e11
BEGIN
    INSERT INTO call_count_action VALUES (
        NEW.sign,
        NULL,
        (SELECT user_id FROM user_keys WHERE user_key = NEW.user_key),
        NULL,
        (SELECT item_id FROM item_keys WHERE item_key = NEW.item_key),
        CAST(NEW.rated_at / 86400 AS INTEGER),
        1
    );
END;
