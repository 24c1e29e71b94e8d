-- One row per source that shares a rater with the one item asked about. A whole table has each
-- pair from both sides, and from that item's side they all lie on a few pages.
SELECT sources.*, pairs.item_key, pairs.co_raters, pairs.sum_sq_diff
FROM sources
CROSS JOIN pairs ON pairs.item_key = :item_key AND pairs.other_key = sources.rated_key;
