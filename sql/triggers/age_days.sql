-- Sums recent activity again if a write, or the passing of midnight, has changed any day's weight.
-- In a running shop that happens twice a day: at its first event, and when it becomes busy.
CREATE TRIGGER age_days INSTEAD OF INSERT ON call_age_days
WHEN (SELECT days_changed OR horizon_day <> (SELECT * FROM horizon) FROM trend_state)
BEGIN
    UPDATE trend_state SET days_changed = 0, horizon_day = (SELECT * FROM horizon);

    INSERT INTO call_sum_recent
    SELECT NULL
    FROM (
        SELECT count(*) AS days, total(kept.weight = due.weight) AS unchanged
        FROM true_day_weights AS due LEFT JOIN day_weights AS kept USING (day)
    )
    WHERE unchanged <> max(days, (SELECT count(*) FROM day_weights));
END;
