-- A user's pack holds their times, and a model that fades ratings folds them in by those too.
CREATE TRIGGER retime_user AFTER UPDATE OF rated_at ON keyed_ratings
WHEN NEW.rated_at IS NOT OLD.rated_at
BEGIN
    UPDATE user_keys SET rating_count = rating_count WHERE user_key = NEW.user_key;
END;
