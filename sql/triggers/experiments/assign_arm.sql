-- A user's first exposure in the running experiment tosses a coin for their arm. The coin is a
-- Lehmer generator (MINSTD), because random() takes no seed.
CREATE TRIGGER assign_arm AFTER INSERT ON exposures
BEGIN
    INSERT INTO call_check_values VALUES (NEW.user_id, 'any item', 0);

    UPDATE exposures
    SET exposed_at = exposed_at / (SELECT max(per_second) FROM time_units WHERE exposed_at >= least)
    WHERE rowid = NEW.rowid AND exposed_at >= 1e11;

    UPDATE experiments
    SET coin = coin * 48271 % 2147483647
    WHERE stopped_at IS NULL AND NOT EXISTS (
        SELECT 1 FROM assignments
        WHERE user_id = NEW.user_id AND experiment_key = experiments.experiment_key
    );

    INSERT INTO assignments (user_id, experiment_key, model, exposed_at)
    SELECT NEW.user_id, experiment_key, iif(coin <= 1073741823, model_a, model_b), exposed_at
    FROM experiments, exposures
    WHERE stopped_at IS NULL AND exposures.rowid = NEW.rowid
    ON CONFLICT (user_id, experiment_key) DO NOTHING;
END;
