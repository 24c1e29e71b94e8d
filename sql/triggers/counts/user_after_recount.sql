-- A user has gained or lost a rating.
CREATE TRIGGER user_after_recount AFTER UPDATE OF rating_count ON user_keys
BEGIN
    DELETE FROM packed_ratings WHERE user_key = NEW.user_key;

    -- Not when the count falls: a changed rating is deleted and then inserted, and one fold-in is
    -- enough. If no new rating follows, copy_rating makes the call.
    INSERT INTO call_fold_in_user SELECT NEW.user_key WHERE NEW.rating_count > OLD.rating_count;
END;
