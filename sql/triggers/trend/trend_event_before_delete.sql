-- Takes an event out of the trend's counts while its row can still be read. With recursive_triggers
-- on, this also fires in the middle of a REPLACE. The version saved in `changing_events` must then
-- be cleared, or the event would be subtracted twice.
CREATE TRIGGER trend_event_before_delete BEFORE DELETE ON events
WHEN OLD.rowid <= (SELECT last_event FROM trend_state)
BEGIN
    INSERT INTO call_count_action
    SELECT -1, event, user_id, guest_basket, item_id, day, positive
    FROM dated_events WHERE event = OLD.rowid;

    UPDATE changing_events
    SET (user_id, guest_basket, item_id, day, positive) = (NULL, NULL, NULL, NULL, NULL)
    WHERE event = OLD.rowid;
END;
