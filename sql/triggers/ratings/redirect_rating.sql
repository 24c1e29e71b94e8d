-- Stores a rating that was given under a merged id. The arguments are the ids that are meant now.
CREATE VIEW call_redirect_rating (user_id, item_id, rating, rated_at)
AS SELECT NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER redirect_rating INSTEAD OF INSERT ON call_redirect_rating
BEGIN
    -- Not an upsert: SQLite would compile all the triggers on `ratings` a second time for it.
    UPDATE ratings SET rating = NEW.rating, rated_at = NEW.rated_at
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id;

    INSERT INTO ratings (user_id, item_id, rating, rated_at)
    SELECT NEW.user_id, NEW.item_id, NEW.rating, NEW.rated_at
    WHERE NOT EXISTS (SELECT 1 FROM ratings WHERE user_id = NEW.user_id AND item_id = NEW.item_id);
END;
