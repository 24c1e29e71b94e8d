-- Passes a star rating with a time on to the triggers that also count events.
CREATE TRIGGER count_star INSTEAD OF INSERT ON call_star
WHEN NEW.rated_at >= 0 AND NEW.rated_at < 1e11
BEGIN
    INSERT INTO call_action VALUES (
        NEW.sign,
        NULL,
        (SELECT user_id FROM user_keys WHERE user_key = NEW.user_key),
        NULL,
        (SELECT item_id FROM item_keys WHERE item_key = NEW.item_key),
        CAST(NEW.rated_at / 86400 AS INTEGER),
        1
    );
END;
