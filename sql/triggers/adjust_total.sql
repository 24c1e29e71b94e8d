-- A direct write to a file of totals sets that total: its difference from the events is kept, so
-- that it outlasts the next retotalling, and later events add to it.
CREATE TRIGGER adjust_total INSTEAD OF INSERT ON call_adjust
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
