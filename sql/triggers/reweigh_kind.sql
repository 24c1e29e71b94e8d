-- Setting a weight makes the file learn from events, unless it holds stars.
CREATE TRIGGER reweigh_kind INSTEAD OF INSERT ON call_kind
BEGIN
    INSERT INTO call_check VALUES ('any user', 'any item', NEW.weight);

    INSERT INTO stale_pairs
    SELECT DISTINCT user_id, item_id FROM weighed_events
    WHERE lower(NEW.kind) IN (lower(kind), usual_kind)
        OR (kind <> '' AND lower(NEW.kind) = 'purchase' AND (SELECT in_purchases FROM state));

    UPDATE state SET totalled = 1 WHERE NOT totalled AND (SELECT * FROM can_total);
    INSERT INTO call_retotal VALUES (NULL);
END;
