-- A rating has a new time. The user's packed ratings include times, and a model that fades old
-- ratings uses them when it folds the user in.
CREATE TRIGGER user_after_retime AFTER UPDATE OF rated_at ON keyed_ratings
WHEN NEW.rated_at IS NOT OLD.rated_at
BEGIN
    DELETE FROM packed_ratings WHERE user_key = NEW.user_key;
    INSERT INTO call_fold_in_user VALUES (NEW.user_key);
END;
