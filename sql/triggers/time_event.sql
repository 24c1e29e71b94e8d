-- Turns a time in milliseconds, or finer, into seconds.
CREATE TRIGGER time_event AFTER INSERT ON events
WHEN NEW.acted_at >= 1e11
BEGIN
    UPDATE events
    SET acted_at = acted_at / (SELECT max(per_second) FROM time_units WHERE acted_at >= least)
    WHERE rowid = NEW.rowid;
END;
