-- A kind of event has a new weight, so the trend and the totals of its events are updated. Setting
-- a weight also makes the file start totalling events, unless it holds star ratings.
CREATE VIEW call_reweigh_kind (kind, weight) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER reweigh_kind INSTEAD OF INSERT ON call_reweigh_kind
BEGIN
    INSERT INTO call_check_values VALUES ('any user', 'any item', NEW.weight);
    INSERT INTO call_recount_kind VALUES (NEW.kind);

    INSERT INTO stale_totals
    SELECT DISTINCT user_id, item_id FROM weighed_events
    WHERE lower(NEW.kind) IN (lower(kind), usual_kind)
        OR (kind <> '' AND lower(NEW.kind) = 'purchase' AND (SELECT in_purchases FROM state));

    UPDATE state SET totalled = 1 WHERE NOT totalled AND (SELECT * FROM can_total);
    INSERT INTO call_update_totals VALUES (NULL);
END;
