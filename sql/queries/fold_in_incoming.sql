-- Fires fold_in_user for those whose ratings may have changed without changing in number.
UPDATE user_keys
SET rating_count = rating_count
WHERE user_key IN (SELECT user_key FROM incoming WHERE fate IN ('changed', 'removed'));
