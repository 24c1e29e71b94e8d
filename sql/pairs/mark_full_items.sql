-- Sets `is_full` for a range of items: whether each has at least `neighbors` stored pairs. Only
-- items that are not full, such as new ones, gain pairs before the strongest are next chosen.
UPDATE item_keys
SET is_full = NOT is_full
WHERE item_key BETWEEN :first AND :last AND is_full <> EXISTS (
    SELECT 1 FROM pairs WHERE pairs.item_key = item_keys.item_key
    LIMIT 1 OFFSET (SELECT neighbors - 1 FROM state)
);
