-- Adds an event or a star rating to the trend's counts, or with a `sign` of -1 takes it out.
-- `event` is the event's rowid, and NULL for a rating. The other arguments are as in
-- `dated_events`.
CREATE VIEW call_count_action (sign, event, user_id, guest_basket, item_id, day, positive)
AS SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER count_action INSTEAD OF INSERT ON call_count_action
BEGIN
    UPDATE trend_state SET events = events + NEW.sign WHERE NEW.event IS NOT NULL;

    INSERT INTO active_days (day, actions)
    SELECT NEW.day, NEW.sign WHERE NEW.day IS NOT NULL
    ON CONFLICT (day) DO UPDATE SET actions = actions + NEW.sign;

    INSERT INTO call_count_person_on_day
    SELECT NEW.sign, NEW.event, NEW.user_id, NEW.guest_basket, NEW.item_id, NEW.day
    WHERE NEW.positive;

    INSERT INTO call_count_person_on_item
    SELECT NEW.sign, NEW.event, NEW.user_id, NEW.guest_basket, NEW.item_id, NEW.day
    WHERE NEW.positive;
END;
