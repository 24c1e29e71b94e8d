-- Subtracts the saved version of an event from the trend's counts, and adds whatever is stored
-- under its rowid now.
CREATE TRIGGER count_changed_event AFTER DELETE ON changing_events
BEGIN
    INSERT INTO call_count_action
    SELECT -1, OLD.event, OLD.user_id, OLD.guest_basket, OLD.item_id, OLD.day, OLD.positive
    WHERE OLD.positive IS NOT NULL
    UNION ALL
    SELECT 1, event, user_id, guest_basket, item_id, day, positive
    FROM dated_events WHERE event = OLD.event;
END;
