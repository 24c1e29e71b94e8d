-- Recomputes the weight of each recent day, and each item's recent activity: its people per day,
-- weighted and summed. It reads `item_days`, whose size depends only on the catalogue. It reads the
-- events only if the recent days now start earlier than that table does.
CREATE VIEW call_sum_recent (no_arguments) AS SELECT NULL WHERE 0;

CREATE TRIGGER sum_recent INSTEAD OF INSERT ON call_sum_recent
BEGIN
    UPDATE trend_state SET days_changed = 0, horizon_day = (SELECT * FROM horizon);

    DELETE FROM day_weights;
    INSERT INTO day_weights (day, weight) SELECT day, weight FROM true_day_weights;

    INSERT INTO call_recount_item_days
    SELECT (SELECT min(day) FROM day_weights), coalesce(first_item_day - 1, 1e9) FROM trend_state;

    -- Up to a week of older days is kept, so that deleting today's events needs no recount.
    UPDATE trend_state
    SET first_item_day = (
        SELECT max(min(min(day), coalesce(first_item_day, 1e9)), min(day) - 7) FROM day_weights
    );
    DELETE FROM item_days WHERE day < (SELECT coalesce(first_item_day, 1e9) FROM trend_state);

    DELETE FROM recent_items;
    INSERT INTO recent_items (item_id, recent)
    SELECT item_id, sum(weight * people) FROM day_weights CROSS JOIN item_days USING (day)
    GROUP BY item_id;

    UPDATE trend_state SET recent = (SELECT coalesce(sum(recent), 0) FROM recent_items);
END;
