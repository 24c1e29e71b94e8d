-- A kind's new weight may turn its events positive or not, so the days that have any are recounted.
CREATE TRIGGER trend_after_reweigh INSTEAD OF INSERT ON call_kind
BEGIN
    DELETE FROM changing_events;

    INSERT INTO call_recount_days
    SELECT min(day), max(day) FROM dated_events WHERE lower(NEW.kind) IN (lower(kind), usual_kind);

    INSERT INTO call_sum_recent VALUES (NULL);
END;
