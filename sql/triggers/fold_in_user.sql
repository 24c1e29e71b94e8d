-- When a user's ratings change, renews their bias and factors in each model. Setting rating_count,
-- even to the value it has, asks for this. Lowering it does not, since a new rating often follows.
CREATE TRIGGER fold_in_user AFTER UPDATE OF rating_count ON user_keys
WHEN NEW.rating_count >= OLD.rating_count AND EXISTS (SELECT 1 FROM model_grades)
BEGIN
    INSERT INTO model_users (model_key, user_key, bias, trained)
    SELECT model_key, user_key, bias, 0 FROM folded_biases WHERE user_key = NEW.user_key
    ON CONFLICT (model_key, user_key) DO UPDATE SET bias = excluded.bias;

    DELETE FROM user_factors
    WHERE user_key = NEW.user_key
        AND model_key IN (SELECT model_key FROM folded_users WHERE user_key = NEW.user_key);

    -- Read from the view, each x would be worked out again for every factor.
    INSERT INTO folding
    SELECT model_key, user_key, item_key, x
    FROM folded_users CROSS JOIN signals USING (model_key, user_key)
    WHERE user_key = NEW.user_key AND model_key IN (SELECT model_key FROM factor_ridges);

    INSERT INTO user_factors SELECT * FROM folded_factors WHERE user_key = NEW.user_key;
    DELETE FROM folding;
END;
