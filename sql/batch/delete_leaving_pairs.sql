-- Deletes one item's pairs whose only co-rater is the user being erased. The + makes SQLite scan
-- the item's pairs, which for a user with many ratings is twice as fast as seeking each.
DELETE FROM pairs
WHERE item_key = :item_key AND co_raters = 1 AND +other_key IN (SELECT item_key FROM leaving);
