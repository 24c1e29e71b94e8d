CREATE TRIGGER kind_after_delete AFTER DELETE ON event_kinds
BEGIN
    INSERT INTO call_reweigh_kind VALUES (OLD.kind, 0);
END;
