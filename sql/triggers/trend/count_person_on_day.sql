-- Adds a person to a day's count of people, or with a `sign` of -1 takes them out, unless another
-- action of theirs keeps them counted that day. It looks in four places: a user's events, a guest's
-- events, the saved versions of events that are being changed, and star ratings. All guests with no
-- basket count as one person here.
CREATE VIEW call_count_person_on_day (sign, event, user_id, guest_basket, item_id, day)
AS SELECT NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER count_person_on_day INSTEAD OF INSERT ON call_count_person_on_day
WHEN NEW.day IS NOT NULL AND NOT EXISTS (
    -- This reads all the user's events in the index, so the cheap test of the time comes first.
    SELECT 1 FROM events AS own
    WHERE user_id = NEW.user_id AND +acted_at >= NEW.day * 86400 AND +acted_at < (NEW.day + 1) * 86400
        AND EXISTS (SELECT 1 FROM counted_events WHERE event = own.rowid AND event IS NOT NEW.event)
    UNION ALL
    SELECT 1 FROM counted_events
    WHERE NEW.guest_basket IS NOT NULL AND event IS NOT NEW.event
        AND user_id IS NULL AND coalesce(basket_id, '') = NEW.guest_basket
        AND acted_at >= NEW.day * 86400 AND acted_at < (NEW.day + 1) * 86400
    UNION ALL
    SELECT 1 FROM changing_events
    WHERE positive AND day = NEW.day AND event IS NOT NEW.event
        AND (user_id = NEW.user_id OR guest_basket = NEW.guest_basket)
    UNION ALL
    SELECT 1 FROM star_ratings
    WHERE user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.user_id)
        AND rated_at >= NEW.day * 86400 AND rated_at < (NEW.day + 1) * 86400
        AND item_key IS NOT (
            SELECT item_key FROM item_keys WHERE item_id = NEW.item_id AND NEW.event IS NULL
        )
)
BEGIN
    INSERT INTO active_days (day, people) VALUES (NEW.day, NEW.sign)
    ON CONFLICT (day) DO UPDATE SET people = people + NEW.sign;

    -- busy_days treats all counts from 20 up alike, so only smaller ones can change a weight.
    UPDATE trend_state SET days_changed = 1
    WHERE (SELECT people FROM active_days WHERE day = NEW.day) <= 20;
END;
