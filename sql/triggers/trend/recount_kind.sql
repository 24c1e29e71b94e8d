-- A kind's new weight may change whether its events count as positive, so the days that have such
-- events are recounted.
CREATE VIEW call_recount_kind (kind) AS SELECT NULL WHERE 0;

CREATE TRIGGER recount_kind INSTEAD OF INSERT ON call_recount_kind
BEGIN
    DELETE FROM changing_events;

    INSERT INTO call_recount_days
    SELECT min(day), max(day) FROM dated_events WHERE lower(NEW.kind) IN (lower(kind), usual_kind);

    INSERT INTO call_sum_recent VALUES (NULL);
END;
