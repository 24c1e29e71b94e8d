-- Deletes from `keyed_ratings` those that the batch removes, while the triggers are suspended.
DELETE FROM keyed_ratings
WHERE (user_key, item_key) IN (SELECT user_key, item_key FROM incoming WHERE outcome = 'removed');
