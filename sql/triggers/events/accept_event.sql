-- Runs after an event is inserted or updated: validates it, converts its time to seconds, replaces
-- merged ids, and updates the total of its user-item pair. `event` is its rowid.
CREATE VIEW call_accept_event (event, user_id, item_id, acted_at, amount, event_id)
AS SELECT NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER accept_event INSTEAD OF INSERT ON call_accept_event
BEGIN
    INSERT INTO call_check_values VALUES (
        coalesce(NEW.user_id, 'any user'), coalesce(NEW.item_id, 'any item'), coalesce(NEW.amount, 1)
    );

    SELECT RAISE(ABORT, 'an event needs a user_id or an item_id, and acted_at must be Unix seconds')
    WHERE coalesce(NEW.user_id, NEW.item_id) IS NULL OR typeof(NEW.acted_at) IN ('text', 'blob');

    SELECT RAISE(ABORT, 'event_id must be NULL, or text that is not empty')
    WHERE typeof(NEW.event_id) = 'blob' OR trim(NEW.event_id) = '';

    UPDATE events
    SET
        acted_at = iif(
            acted_at BETWEEN 1e11 AND 1e20,
            acted_at / (SELECT max(per_second) FROM time_units WHERE acted_at >= least),
            acted_at
        ),
        user_id = coalesce((SELECT new_id FROM merged_users WHERE old_id = user_id), user_id),
        item_id = coalesce((SELECT new_id FROM merged_items WHERE old_id = item_id), item_id)
    WHERE rowid = NEW.event AND (
        acted_at BETWEEN 1e11 AND 1e20
        OR user_id IN (SELECT old_id FROM merged_users)
        OR item_id IN (SELECT old_id FROM merged_items)
    );

    -- A file with no ratings learns from events, from the first that is about an item.
    UPDATE state SET totalled = 1
    WHERE NOT totalled AND NEW.item_id IS NOT NULL AND (SELECT ratings = 0 FROM totals);

    INSERT INTO call_assign_item_key
    SELECT item_id FROM events WHERE rowid = NEW.event AND item_id IS NOT NULL;
    INSERT INTO stale_totals SELECT user_id, item_id FROM events WHERE rowid = NEW.event;
    INSERT INTO call_update_totals VALUES (NULL);
END;
