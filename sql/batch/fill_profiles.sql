-- Fills batch_profiles, before the incoming ratings are written.
INSERT INTO batch_profiles (user_key, item_key, old, new, differs)
SELECT user_key, item_key, rating, rating, 0
FROM keyed_ratings
WHERE user_key IN (SELECT user_key FROM incoming WHERE outcome IN ('added', 'changed', 'removed'))
UNION ALL
SELECT user_key, item_key, NULL, iif(outcome = 'removed', NULL, rating), 1
FROM incoming
WHERE outcome IN ('added', 'changed', 'removed')
ON CONFLICT (user_key, item_key) DO UPDATE SET new = excluded.new, differs = 1;
