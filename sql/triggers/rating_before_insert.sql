CREATE TRIGGER rating_before_insert BEFORE INSERT ON ratings
BEGIN
    INSERT INTO call_check VALUES (NEW.user_id, NEW.item_id, NEW.rating);
END;
