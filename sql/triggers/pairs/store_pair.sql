-- Stores whichever of an item pair's two rows is missing, summed from the ratings. It reads every
-- rater of the first item, so callers put the item with fewer ratings first.
CREATE VIEW call_store_pair (item_key, other_key) AS SELECT NULL, NULL WHERE 0;

CREATE TRIGGER store_pair INSTEAD OF INSERT ON call_store_pair
BEGIN
    INSERT INTO pairs (item_key, other_key, co_raters, sum_sq_diff)
    SELECT
        iif(side.forward, NEW.item_key, NEW.other_key),
        iif(side.forward, NEW.other_key, NEW.item_key),
        co_raters,
        sum_sq_diff
    FROM (
        SELECT count(*) AS co_raters, total(sq_diff) AS sum_sq_diff
        FROM co_ratings
        WHERE item_key = NEW.item_key AND other_key = NEW.other_key
    )
    CROSS JOIN (SELECT 1 AS forward UNION ALL SELECT 0) AS side
    WHERE true
    ON CONFLICT (item_key, other_key) DO NOTHING;
END;
