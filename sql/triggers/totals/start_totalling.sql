-- The file starts to total its events into ratings. Any ratings that it has are likes (all 1), and
-- each becomes an event. Then every total is marked as stale.
CREATE TRIGGER start_totalling BEFORE UPDATE OF totalled ON state
WHEN NEW.totalled AND NOT OLD.totalled
BEGIN
    INSERT INTO events (user_id, item_id, acted_at)
    SELECT user_id, item_id, rated_at
    FROM timed_ratings AS liked
    WHERE NOT EXISTS (
        SELECT 1 FROM events
        WHERE user_id = liked.user_id AND item_id = liked.item_id AND acted_at IS liked.rated_at
    );

    DELETE FROM stale_totals;
    INSERT INTO stale_totals SELECT * FROM totalled_user_items;
END;
