-- One row per request to `affinity`, source and item that it speaks for.
-- SQLite has no macros, so similar_items.sql repeats the weight; a test holds the two equal.
SELECT
    user_id,
    model_key,
    paired.item_key,
    rated_key,
    rating,
    co_raters,
    1.0 * co_raters / raters -- the overlap, seen from the source
        * co_raters / (co_raters + (item.rating_count - co_raters) / 4.0) -- and from the item
        * co_raters / (co_raters + sum_sq_diff / (SELECT variance FROM scale)) -- agreement
        * co_raters / (co_raters + 10) AS weight, -- evidence
    liking
FROM paired_sources AS paired
CROSS JOIN item_keys AS item ON item.item_key = paired.item_key
WHERE shape = 'affinity'
    AND paired.item_key
        BETWEEN (SELECT first_key FROM candidates) AND (SELECT last_key FROM candidates)
    AND (co_raters > 1 OR raters <= (SELECT few_raters FROM scale));
