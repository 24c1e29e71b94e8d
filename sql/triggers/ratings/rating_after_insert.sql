CREATE TRIGGER rating_after_insert AFTER INSERT ON ratings
BEGIN
    INSERT INTO call_copy_rating VALUES (NULL, NULL, NEW.user_id, NEW.item_id, NEW.rating);
END;
