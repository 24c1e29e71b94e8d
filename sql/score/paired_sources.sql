-- One row per source and item that shares a rater with it, from the stored item pairs.
SELECT sources.*, pairs.other_key AS item_key, pairs.co_raters, pairs.sum_sq_diff
FROM sources
CROSS JOIN pairs ON pairs.item_key = sources.rated_key;
