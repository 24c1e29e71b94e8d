-- Gives a key to each user in `stale_totals` who has none.
INSERT INTO user_keys (user_id)
SELECT DISTINCT user_id FROM stale_totals AS stale
WHERE user_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM user_keys WHERE user_id = stale.user_id);
