-- RAISE(IGNORE) drops this one row, and the client's statement goes on with the next.
CREATE TRIGGER rating_before_insert BEFORE INSERT ON ratings
BEGIN
    INSERT INTO call_check_values VALUES (NEW.user_id, NEW.item_id, NEW.rating);

    -- Ignore the row if it has a blocked id.
    INSERT INTO call_compute_fingerprints
    SELECT NEW.user_id, NEW.item_id WHERE EXISTS (SELECT 1 FROM blocked);
    SELECT RAISE(IGNORE) FROM fingerprints CROSS JOIN blocked USING (fingerprint);

    -- A rating under an id that was merged away is stored under the new id instead.
    INSERT INTO call_redirect_rating
    SELECT
        coalesce((SELECT new_id FROM merged_users WHERE old_id = NEW.user_id), NEW.user_id),
        coalesce((SELECT new_id FROM merged_items WHERE old_id = NEW.item_id), NEW.item_id),
        NEW.rating,
        NEW.rated_at
    WHERE NEW.user_id IN (SELECT old_id FROM merged_users)
        OR NEW.item_id IN (SELECT old_id FROM merged_items);

    SELECT RAISE(IGNORE)
    WHERE NEW.user_id IN (SELECT old_id FROM merged_users)
        OR NEW.item_id IN (SELECT old_id FROM merged_items);
END;
