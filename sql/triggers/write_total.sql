-- Writes one pair's total. The pairs change only if the rating does.
CREATE TRIGGER write_total INSTEAD OF INSERT ON call_total
BEGIN
    DELETE FROM ratings
    WHERE NEW.total <= NEW.least AND user_id = NEW.user_id AND item_id = NEW.item_id;

    UPDATE ratings SET rated_at = NEW.rated_at
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id AND rating = NEW.total;

    INSERT INTO ratings (user_id, item_id, rating, rated_at)
    SELECT NEW.user_id, NEW.item_id, NEW.total, NEW.rated_at
    WHERE NEW.total > NEW.least
    ON CONFLICT (user_id, item_id) DO UPDATE
    SET rating = excluded.rating, rated_at = excluded.rated_at
    WHERE rating <> excluded.rating;
END;
