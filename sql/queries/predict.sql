-- At most one row: a user's score for an item.
SELECT score FROM scores WHERE item_key = :item_key;
