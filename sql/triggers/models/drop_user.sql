-- A user's key is deleted with their last rating. So are their packed ratings, and their parameters
-- in every model.
CREATE TRIGGER drop_user AFTER DELETE ON user_keys
BEGIN
    DELETE FROM packed_ratings WHERE user_key = OLD.user_key;

    DELETE FROM model_users
    WHERE user_key = OLD.user_key AND model_key IN (SELECT model_key FROM models);

    DELETE FROM user_factors
    WHERE user_key = OLD.user_key AND model_key IN (SELECT model_key FROM models);

    DELETE FROM bias_offsets
    WHERE user_key = OLD.user_key AND model_key IN (SELECT model_key FROM models);

    DELETE FROM factor_offsets
    WHERE user_key = OLD.user_key AND model_key IN (SELECT model_key FROM models);

    DELETE FROM user_weights
    WHERE user_key = OLD.user_key AND model_key IN (SELECT model_key FROM models);
END;
