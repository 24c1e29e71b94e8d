-- Saves how a rowid is counted now, with NULLs if it is not. A note does no harm if the write is
-- then ignored. The client's conflict clause would override OR IGNORE, hence NOT IN.
CREATE TRIGGER note_event INSTEAD OF INSERT ON call_note_event
WHEN NEW.event NOT IN (SELECT event FROM changing_events)
BEGIN
    INSERT INTO changing_events (event, user_id, guest_basket, item_id, day, positive)
    SELECT NEW.event, user_id, guest_basket, item_id, day, positive
    FROM trend_state LEFT JOIN dated_events ON event = NEW.event AND event <= last_event;
END;
