-- Copies the new and changed ratings of an import into the mirror, while the triggers are away.
INSERT OR REPLACE INTO keyed_ratings (user_key, item_key, rating, rated_at)
SELECT user_key, item_key, rating, rated_at FROM incoming WHERE outcome IN ('added', 'changed');
