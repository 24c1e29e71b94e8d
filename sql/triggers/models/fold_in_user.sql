-- Recomputes one user's bias and factors in every stored model, from the ratings that they have
-- now.
CREATE VIEW call_fold_in_user (user_key) AS SELECT NULL WHERE 0;

CREATE TRIGGER fold_in_user INSTEAD OF INSERT ON call_fold_in_user
WHEN EXISTS (SELECT 1 FROM model_grades)
BEGIN
    INSERT INTO model_users (model_key, user_key, bias, trained)
    SELECT model_key, user_key, bias, 0 FROM folded_biases WHERE user_key = NEW.user_key
    ON CONFLICT (model_key, user_key) DO UPDATE SET bias = excluded.bias;

    DELETE FROM user_factors
    WHERE user_key = NEW.user_key
        AND model_key IN (SELECT model_key FROM folded_users WHERE user_key = NEW.user_key);

    -- Stored in a scratch table, because the view would compute each x again for every factor.
    INSERT INTO folding
    SELECT model_key, user_key, item_key, x
    FROM folded_users CROSS JOIN signals USING (model_key, user_key)
    WHERE user_key = NEW.user_key AND model_key IN (SELECT model_key FROM factor_ridges);

    INSERT INTO user_factors SELECT * FROM folded_factors WHERE user_key = NEW.user_key;
    DELETE FROM folding;
END;
