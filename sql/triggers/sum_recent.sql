-- Weighs the days, and sums each item's people over them. This reads `item_days`, whose size is
-- bounded by the catalogue. It reads the log only if the recent days now start before that table does.
CREATE TRIGGER sum_recent INSTEAD OF INSERT ON call_sum_recent
BEGIN
    UPDATE trend_state SET days_changed = 0, horizon_day = (SELECT * FROM horizon);

    DELETE FROM day_weights;
    INSERT INTO day_weights (day, weight) SELECT day, weight FROM true_day_weights;

    INSERT INTO call_count_items
    SELECT (SELECT min(day) FROM day_weights), coalesce(first_item_day - 1, 1e9) FROM trend_state;

    -- Up to a week more is kept, so that deleting today's events does not mean reading the log.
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
