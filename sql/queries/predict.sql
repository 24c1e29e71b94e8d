-- At most one row: the user's score for one item.
SELECT score FROM scores WHERE item_key = :item_key;
