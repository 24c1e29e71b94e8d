-- The likes that a file has become events, and all that was logged so far now counts.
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

    DELETE FROM stale_pairs;
    INSERT INTO stale_pairs SELECT * FROM totalled_pairs;
END;
