-- One row per item that is still new: it has fewer than :established ratings, and none from before
-- :since or without a time. :only is a JSON array of ids, or NULL.
SELECT item_key, rating_count
FROM item_keys
WHERE rating_count < :established
    AND (:only IS NULL OR item_id IN (SELECT value FROM json_each(:only)))
    AND (rating_count = 0 OR NOT EXISTS (
        SELECT 1 FROM keyed_ratings
        WHERE keyed_ratings.item_key = item_keys.item_key AND coalesce(rated_at, 0) < :since
    ));
