-- Deletes one item's pairs that only the leaving user rated both of. The + makes SQLite scan the
-- item's pairs, which for a user with many ratings is twice as fast as seeking each.
DELETE FROM pairs
WHERE item_key = :item_key AND co_raters = 1 AND +other_key IN (SELECT item_key FROM leaving);
