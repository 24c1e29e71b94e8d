-- Every change to a user's ratings sets their count, and outdates their packed copy.
CREATE TRIGGER unpack_user AFTER UPDATE OF rating_count ON user_keys
BEGIN
    DELETE FROM packed_ratings WHERE user_key = NEW.user_key;
END;
