CREATE TRIGGER kind_after_insert AFTER INSERT ON event_kinds
BEGIN
    INSERT INTO call_reweigh_kind VALUES (NEW.kind, NEW.weight);
END;
