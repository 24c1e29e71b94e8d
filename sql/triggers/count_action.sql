-- Counts an event or a star rating for the overview page. The two triggers count_person_* fire
-- beside this one.
CREATE TRIGGER count_action INSTEAD OF INSERT ON call_action
BEGIN
    UPDATE trend_state SET events = events + NEW.sign WHERE NEW.event IS NOT NULL;

    INSERT INTO active_days (day, actions)
    SELECT NEW.day, NEW.sign WHERE NEW.day IS NOT NULL
    ON CONFLICT (day) DO UPDATE SET actions = actions + NEW.sign;
END;
