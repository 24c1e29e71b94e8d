-- Deletes from the mirror the ratings that a replacing import lacks, while the triggers are away.
DELETE FROM keyed_ratings
WHERE (user_key, item_key) IN (SELECT user_key, item_key FROM incoming WHERE outcome = 'removed');
