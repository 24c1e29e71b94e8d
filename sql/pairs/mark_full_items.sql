-- Marks the items in a range that have all the pairs that a cut table keeps. Only the others, such
-- as new ones, gain pairs before the next choice.
UPDATE item_keys
SET is_full = NOT is_full
WHERE item_key BETWEEN :first AND :last AND is_full <> EXISTS (
    SELECT 1 FROM pairs WHERE pairs.item_key = item_keys.item_key
    LIMIT 1 OFFSET (SELECT neighbors - 1 FROM state)
);
