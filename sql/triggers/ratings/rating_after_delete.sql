CREATE TRIGGER rating_after_delete AFTER DELETE ON ratings
BEGIN
    INSERT INTO call_copy_rating VALUES (OLD.user_id, OLD.item_id, NULL, NULL, NULL);
END;
