-- Runs at the end of a write. If the write, or the passing of midnight, has changed any day's
-- weight, it sums recent activity again. In a running shop that happens twice a day: at the day's
-- first event, and when the day becomes busy (see `busy_days`).
CREATE VIEW call_update_day_weights (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER update_day_weights INSTEAD OF INSERT ON call_update_day_weights
WHEN (SELECT days_changed OR horizon_day <> (SELECT * FROM horizon) FROM trend_state)
BEGIN
    UPDATE trend_state SET days_changed = 0, horizon_day = (SELECT * FROM horizon);

    INSERT INTO call_sum_recent
    SELECT NULL
    FROM (
        SELECT count(*) AS days, total(stored.weight = wanted.weight) AS unchanged
        FROM true_day_weights AS wanted LEFT JOIN day_weights AS stored USING (day)
    )
    WHERE unchanged <> max(days, (SELECT count(*) FROM day_weights));
END;
