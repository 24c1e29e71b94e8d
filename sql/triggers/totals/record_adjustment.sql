-- When ratings are totals of events, a client may still write or delete one directly (`rating` is
-- NULL for a delete). Its difference from the events' total is stored in `adjustments`, so that it
-- survives the next update of that total, and later events add to it.
CREATE VIEW call_record_adjustment (user_id, item_id, rating) AS SELECT NULL, NULL, NULL WHERE 0;

CREATE TRIGGER record_adjustment INSTEAD OF INSERT ON call_record_adjustment
WHEN NEW.user_id IS NOT NULL AND (SELECT totalled AND NOT totalling FROM state)
BEGIN
    DELETE FROM adjustments WHERE user_id = NEW.user_id AND item_id = NEW.item_id;

    INSERT INTO adjustments (user_id, item_id, amount, rated)
    SELECT NEW.user_id, NEW.item_id, coalesce(NEW.rating, 0) - total, NEW.rating IS NOT NULL
    FROM (
        SELECT total(worth) AS total FROM weighed_events
        WHERE user_id = NEW.user_id AND item_id = NEW.item_id
    )
    WHERE total <> 0 OR NEW.rating IS NOT NULL;
END;
