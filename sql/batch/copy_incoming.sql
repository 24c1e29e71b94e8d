-- Writes the batch's added and changed ratings to `keyed_ratings`, while the triggers are
-- suspended.
INSERT OR REPLACE INTO keyed_ratings (user_key, item_key, rating, rated_at)
SELECT user_key, item_key, rating, rated_at FROM incoming WHERE outcome IN ('added', 'changed');
