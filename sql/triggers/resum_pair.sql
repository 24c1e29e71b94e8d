-- Subtracting from a large sum loses digits: after a rating of 1e9, all of them. So a sum that falls
-- to another power of ten, or by rounding below zero, is summed again from the ratings. Whole
-- numbers, such as the sums of counts, are subtracted exactly, and are trusted for longer.
CREATE TRIGGER resum_pair AFTER UPDATE OF sum_sq_diff ON pairs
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
