-- Repairs rounding error after any subtraction from an item pair's sum. Subtracting from a large
-- float loses digits: after a rating of 1e9, all of them. So a large sum that falls to a lower
-- power of ten, or any that falls below zero, is summed again from the ratings. Whole numbers
-- subtract exactly, so for them "large" starts at 1e7 instead of 1e4.
CREATE TRIGGER recompute_pair_sum AFTER UPDATE OF sum_sq_diff ON pairs
WHEN NEW.sum_sq_diff < 0 OR (
    NEW.sum_sq_diff < OLD.sum_sq_diff
    AND OLD.sum_sq_diff >= iif(OLD.sum_sq_diff = CAST(OLD.sum_sq_diff AS INTEGER), 1e7, 1e4)
    AND substr(printf('%.0e', OLD.sum_sq_diff), 2) <> substr(printf('%.0e', NEW.sum_sq_diff), 2)
)
BEGIN
    UPDATE pairs
    SET sum_sq_diff = iif(co_raters = 0, 0, (
        SELECT total(sq_diff)
        FROM (
            SELECT item_key AS rarer FROM item_keys
            WHERE item_key IN (NEW.item_key, NEW.other_key)
            ORDER BY rating_count LIMIT 1
        )
        CROSS JOIN co_ratings
        WHERE item_key = rarer AND other_key = NEW.item_key + NEW.other_key - rarer
    ))
    WHERE item_key = NEW.item_key AND other_key = NEW.other_key;
END;
