-- A blocked user is in no experiment, and a merged one is exposed under their new id.
CREATE TRIGGER exposure_before_insert BEFORE INSERT ON exposures
BEGIN
    -- Ignore the row if it has a blocked id.
    INSERT INTO call_compute_fingerprints
    SELECT NEW.user_id, NULL WHERE EXISTS (SELECT 1 FROM blocked);
    SELECT RAISE(IGNORE) FROM fingerprints CROSS JOIN blocked USING (fingerprint);

    INSERT INTO exposures SELECT new_id, NEW.exposed_at FROM merged_users WHERE old_id = NEW.user_id;
    SELECT RAISE(IGNORE) FROM merged_users WHERE old_id = NEW.user_id;
END;
