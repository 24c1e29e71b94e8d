-- Like count_person_on_day, but for the count of people who acted on one item that day. It also
-- updates the item's recent activity. Here each event of a guest with no basket counts as a person.
CREATE VIEW call_count_person_on_item (sign, event, user_id, guest_basket, item_id, day)
AS SELECT NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER count_person_on_item INSTEAD OF INSERT ON call_count_person_on_item
WHEN NEW.day >= (SELECT first_item_day FROM trend_state) AND NOT EXISTS (
    SELECT 1 FROM counted_events
    WHERE user_id = NEW.user_id AND item_id = NEW.item_id AND event IS NOT NEW.event
        AND acted_at >= NEW.day * 86400 AND acted_at < (NEW.day + 1) * 86400
    UNION ALL
    SELECT 1 FROM counted_events
    WHERE NEW.guest_basket <> '' AND +item_id = NEW.item_id AND event IS NOT NEW.event
        AND user_id IS NULL AND coalesce(basket_id, '') = NEW.guest_basket
        AND acted_at >= NEW.day * 86400 AND acted_at < (NEW.day + 1) * 86400
    UNION ALL
    SELECT 1 FROM changing_events
    WHERE positive AND day = NEW.day AND item_id = NEW.item_id AND event IS NOT NEW.event
        AND (user_id = NEW.user_id OR guest_basket = nullif(NEW.guest_basket, ''))
    UNION ALL
    SELECT 1 FROM star_ratings
    WHERE NEW.event IS NOT NULL
        AND user_key = (SELECT user_key FROM user_keys WHERE user_id = NEW.user_id)
        AND item_key = (SELECT item_key FROM item_keys WHERE item_id = NEW.item_id)
        AND rated_at >= NEW.day * 86400 AND rated_at < (NEW.day + 1) * 86400
)
BEGIN
    INSERT INTO item_days (day, item_id, people) VALUES (NEW.day, NEW.item_id, NEW.sign)
    ON CONFLICT (day, item_id) DO UPDATE SET people = people + NEW.sign;

    INSERT INTO recent_items (item_id, recent)
    SELECT NEW.item_id, NEW.sign * weight FROM day_weights WHERE day = NEW.day
    ON CONFLICT (item_id) DO UPDATE SET recent = recent + excluded.recent;

    UPDATE trend_state
    SET recent = recent + NEW.sign * coalesce((SELECT weight FROM day_weights WHERE day = NEW.day), 0);

    DELETE FROM item_days WHERE NEW.sign < 0 AND day = NEW.day AND item_id = NEW.item_id AND people = 0;
    DELETE FROM recent_items WHERE NEW.sign < 0 AND item_id = NEW.item_id AND recent = 0;
END;
