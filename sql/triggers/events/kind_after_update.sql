CREATE TRIGGER kind_after_update AFTER UPDATE ON event_kinds
BEGIN
    INSERT INTO call_reweigh_kind SELECT OLD.kind, 0 WHERE OLD.kind <> NEW.kind;
    INSERT INTO call_reweigh_kind VALUES (NEW.kind, NEW.weight);
END;
