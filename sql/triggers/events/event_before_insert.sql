-- RAISE(IGNORE) drops this one row, and the client's statement goes on with the next.
CREATE TRIGGER event_before_insert BEFORE INSERT ON events
BEGIN
    -- Ignore the row if it has a blocked id.
    INSERT INTO call_compute_fingerprints
    SELECT NEW.user_id, NEW.item_id WHERE EXISTS (SELECT 1 FROM blocked);
    SELECT RAISE(IGNORE) FROM fingerprints CROSS JOIN blocked USING (fingerprint);

    -- An event whose id is already stored replaces that one, and inherits its sources.
    UPDATE events
    SET (user_id, item_id, acted_at, kind, amount, basket_id)
        = (NEW.user_id, NEW.item_id, NEW.acted_at, NEW.kind, NEW.amount, NEW.basket_id)
    WHERE event_id = NEW.event_id;
    SELECT RAISE(IGNORE) FROM events WHERE event_id = NEW.event_id;

    -- REPLACE removes the event with the same rowid without firing a delete trigger.
    INSERT INTO stale_totals SELECT user_id, item_id FROM events WHERE rowid = NEW.rowid;
END;
