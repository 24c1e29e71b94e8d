-- Recounts a range of days from the events and the star ratings, after changes that the triggers
-- did not follow. The caller must then call sum_recent.
CREATE VIEW call_recount_days (first_day, last_day) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER recount_days INSTEAD OF INSERT ON call_recount_days
WHEN NEW.first_day <= NEW.last_day
BEGIN
    DELETE FROM active_days WHERE day BETWEEN NEW.first_day AND NEW.last_day;
    INSERT INTO active_days (day, actions, people)
    SELECT CAST(acted_at / 86400 AS INTEGER) AS day, count(*), count(DISTINCT iif(positive, person, NULL))
    FROM actions
    WHERE acted_at >= NEW.first_day * 86400 AND acted_at < min((NEW.last_day + 1) * 86400, 1e11)
    GROUP BY day;

    INSERT INTO call_recount_item_days
    SELECT max(NEW.first_day, first_item_day), NEW.last_day FROM trend_state;
END;
