-- Runs before a write that may change the event with this rowid. It saves how that event is counted
-- now, or NULLs if it is not, for count_changed_event to subtract. The saved row is harmless if the
-- write is then ignored. It tests with NOT IN because a conflict clause in the client's statement
-- would override OR IGNORE.
CREATE VIEW call_save_counted_event (event) AS SELECT NULL WHERE 0;

CREATE TRIGGER save_counted_event INSTEAD OF INSERT ON call_save_counted_event
WHEN NEW.event NOT IN (SELECT event FROM changing_events)
BEGIN
    INSERT INTO changing_events (event, user_id, guest_basket, item_id, day, positive)
    SELECT NEW.event, user_id, guest_basket, item_id, day, positive
    FROM trend_state LEFT JOIN dated_events ON event = NEW.event AND event <= last_event;
END;
