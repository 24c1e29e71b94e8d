-- Refills `item_days`, the number of people for each item and day, for a range of days.
CREATE VIEW call_recount_item_days (first_day, last_day) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER recount_item_days INSTEAD OF INSERT ON call_recount_item_days
WHEN NEW.first_day <= NEW.last_day
BEGIN
    DELETE FROM item_days WHERE day BETWEEN NEW.first_day AND NEW.last_day;
    INSERT INTO item_days (day, item_id, people)
    SELECT CAST(acted_at / 86400 AS INTEGER) AS day, item_id, count(DISTINCT person_for_item)
    FROM actions
    WHERE positive
        AND acted_at >= NEW.first_day * 86400 AND acted_at < min((NEW.last_day + 1) * 86400, 1e11)
    GROUP BY day, item_id;
END;
