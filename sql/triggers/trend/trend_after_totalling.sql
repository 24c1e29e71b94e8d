-- Ratings count as activity only while they are not totals of events, so when that changes,
-- everything is recounted.
CREATE TRIGGER trend_after_totalling AFTER UPDATE OF totalled ON state
WHEN NEW.totalled <> OLD.totalled AND EXISTS (SELECT 1 FROM keyed_ratings)
BEGIN
    INSERT INTO call_count_events VALUES (NULL);
    INSERT INTO call_recount_days VALUES (0, 1e9);
    INSERT INTO call_sum_recent VALUES (NULL);
END;
