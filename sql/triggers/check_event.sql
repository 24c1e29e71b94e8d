CREATE TRIGGER check_event BEFORE INSERT ON events
BEGIN
    INSERT INTO call_check VALUES (NEW.user_id, coalesce(NEW.item_id, 'any item'), 0);
END;
