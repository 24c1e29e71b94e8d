-- Subtracting from a large sum loses digits: after a rating of 1e9, all of them. So a sum that falls
-- to another power of ten, or by rounding below zero, is summed again from the ratings.
CREATE TRIGGER resum_pair AFTER UPDATE OF sum_sq_diff ON pairs
WHEN NEW.sum_sq_diff < 0 OR (
    OLD.sum_sq_diff >= 1e4 AND NEW.sum_sq_diff < OLD.sum_sq_diff
    AND substr(printf('%.0e', OLD.sum_sq_diff), 2) <> substr(printf('%.0e', NEW.sum_sq_diff), 2)
)
BEGIN
    UPDATE pairs
    SET sum_sq_diff = iif(co_raters = 0, 0, (
        SELECT total(sq_diff) FROM co_ratings
        WHERE item_key = NEW.item_key AND other_key = NEW.other_key
    ))
    WHERE item_key = NEW.item_key AND other_key = NEW.other_key;
END;
