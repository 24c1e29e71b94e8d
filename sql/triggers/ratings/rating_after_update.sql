CREATE TRIGGER rating_after_update AFTER UPDATE OF user_id, item_id, rating ON ratings
BEGIN
    INSERT INTO call_copy_rating
    VALUES (OLD.user_id, OLD.item_id, NEW.user_id, NEW.item_id, NEW.rating);
END;
