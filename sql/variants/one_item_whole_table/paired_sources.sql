-- One row per source that shares a rater with the item that the request is about. A whole table has
-- each item pair in both directions, and the rows that start with this item are next to each other.
SELECT sources.*, pairs.item_key, pairs.co_raters, pairs.sum_sq_diff
FROM sources
CROSS JOIN pairs ON pairs.item_key = :item_key AND pairs.other_key = sources.rated_key;
