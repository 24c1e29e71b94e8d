CREATE TRIGGER rating_before_update BEFORE UPDATE OF user_id, item_id, rating ON ratings
BEGIN
    INSERT INTO call_check_values VALUES (NEW.user_id, NEW.item_id, NEW.rating);
END;
