-- Deletes the keys that add_user_keys.sql gave to users whose events total no rating.
DELETE FROM user_keys
WHERE user_id IN (SELECT user_id FROM stale_totals)
    AND rating_count = 0
    AND user_key NOT IN (SELECT user_key FROM incoming);
