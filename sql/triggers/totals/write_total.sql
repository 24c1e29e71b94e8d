-- Writes one row of `new_totals` to `ratings`. If only the time differs, only the time is written,
-- which leaves the item pairs alone.
CREATE VIEW call_write_total (user_id, item_id, total, threshold, rated_at)
AS SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER write_total INSTEAD OF INSERT ON call_write_total
BEGIN
    DELETE FROM ratings
    WHERE NEW.total <= NEW.threshold AND user_id = NEW.user_id AND item_id = NEW.item_id;

    UPDATE ratings SET rated_at = NEW.rated_at
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id AND rating = NEW.total;

    -- Not an upsert: SQLite would compile all the triggers on `ratings` a second time for it.
    UPDATE ratings SET rating = NEW.total, rated_at = NEW.rated_at
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id AND rating <> NEW.total;

    INSERT INTO ratings (user_id, item_id, rating, rated_at)
    SELECT NEW.user_id, NEW.item_id, NEW.total, NEW.rated_at
    WHERE NEW.total > NEW.threshold
        AND NOT EXISTS (SELECT 1 FROM ratings WHERE user_id = NEW.user_id AND item_id = NEW.item_id);
END;
