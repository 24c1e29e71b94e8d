-- Deleting a model deletes all its learned parameters.
CREATE TRIGGER drop_model AFTER DELETE ON models
BEGIN
    DELETE FROM model_grades WHERE model_key = OLD.model_key;
    DELETE FROM model_steps WHERE model_key = OLD.model_key;
    DELETE FROM model_items WHERE model_key = OLD.model_key;
    DELETE FROM model_users WHERE model_key = OLD.model_key;
    DELETE FROM item_weights WHERE model_key = OLD.model_key;
    DELETE FROM packed_weights WHERE model_key = OLD.model_key;
    DELETE FROM user_weights WHERE model_key = OLD.model_key;
    DELETE FROM item_factors WHERE model_key = OLD.model_key;
    DELETE FROM user_factors WHERE model_key = OLD.model_key;
    DELETE FROM bias_offsets WHERE model_key = OLD.model_key;
    DELETE FROM factor_offsets WHERE model_key = OLD.model_key;
    DELETE FROM factor_ridges WHERE model_key = OLD.model_key;
    DELETE FROM factor_spreads WHERE model_key = OLD.model_key;
END;
