-- Checks a written event, puts its time in seconds, and totals its pair.
CREATE TRIGGER take_event INSTEAD OF INSERT ON call_event
BEGIN
    INSERT INTO call_check VALUES (
        coalesce(NEW.user_id, 'any user'), coalesce(NEW.item_id, 'any item'), coalesce(NEW.amount, 1)
    );

    SELECT RAISE(ABORT, 'an event needs a user_id or an item_id, and acted_at must be Unix seconds')
    WHERE coalesce(NEW.user_id, NEW.item_id) IS NULL OR typeof(NEW.acted_at) IN ('text', 'blob');

    UPDATE events
    SET acted_at = acted_at / (SELECT max(per_second) FROM time_units WHERE acted_at >= least)
    WHERE rowid = NEW.event AND acted_at BETWEEN 1e11 AND 1e20;

    INSERT INTO call_item SELECT NEW.item_id WHERE NEW.item_id IS NOT NULL;
    INSERT INTO stale_pairs VALUES (NEW.user_id, NEW.item_id);
    INSERT INTO call_retotal VALUES (NULL);
END;
