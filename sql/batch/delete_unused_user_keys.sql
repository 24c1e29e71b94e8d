-- Takes the keys back from new users whose events add up to no rating.
DELETE FROM user_keys
WHERE user_id IN (SELECT user_id FROM stale_totals)
    AND rating_count = 0
    AND user_key NOT IN (SELECT user_key FROM incoming);
