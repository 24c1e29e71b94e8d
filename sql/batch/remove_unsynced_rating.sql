-- Marks for removal a rating that its source no longer has, unless another source has it too, or
-- it has been given a new value since.
INSERT INTO incoming (user_key, item_key, rating, outcome)
SELECT user_key, item_key, rating, 'removed'
FROM keyed_ratings
WHERE (user_key, item_key, rating) = (:user_key, :item_key, :rating) AND NOT EXISTS (
    SELECT 1 FROM synced_ratings
    WHERE source IN (SELECT value FROM json_each(:other_sources))
        AND user_key = :user_key AND item_key = :item_key
);
