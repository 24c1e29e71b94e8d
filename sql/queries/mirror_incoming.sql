-- Copies the new and changed ratings of an import into the mirror, while the triggers are away.
INSERT OR REPLACE INTO keyed_ratings (user_key, item_key, rating)
SELECT user_key, item_key, rating FROM incoming WHERE fate IN ('added', 'changed');
