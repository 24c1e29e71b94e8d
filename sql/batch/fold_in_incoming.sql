-- Fires fold_in_user once for each user whose ratings have changed.
UPDATE user_keys
SET rating_count = rating_count, changed = (SELECT changes FROM state)
WHERE user_key IN (SELECT user_key FROM incoming WHERE fate NOT IN ('unchanged', 'older'));
