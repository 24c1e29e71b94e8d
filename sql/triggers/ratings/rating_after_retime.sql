CREATE TRIGGER rating_after_retime AFTER UPDATE OF rated_at ON ratings
BEGIN
    INSERT INTO call_copy_rating_time VALUES (NEW.user_id, NEW.item_id);
END;
