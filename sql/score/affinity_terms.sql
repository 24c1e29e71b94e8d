-- One row per request to `affinity`, source (see sources.sql), and item that is paired with it.
-- SQLite has no macros, so the weight's formula is written out three times: twice here, and once in
-- affinity_neighbors.sql. Tests hold them equal.
SELECT
    user_id,
    model_key,
    paired.item_key,
    rated_key,
    rating,
    co_raters,
    CASE WHEN NOT EXISTS (SELECT 1 FROM crawlers) THEN
        1.0 * co_raters / raters -- the share of the source's raters who rated the item
        * co_raters / (co_raters + (item.rating_count - co_raters) / 4.0) -- the reverse, softened
        * co_raters / (co_raters + sum_sq_diff / (SELECT variance FROM scale)) -- how well they agree
        * co_raters / (co_raters + 10) -- shrinks pairs that have few co-raters
    -- The same formula, after subtracting the crawlers' ratings. This takes several times as long.
    ELSE (
        SELECT c / of_source * c / (c + (of_item - c) / 4) * c / (c + s / (SELECT variance FROM scale))
            * c / (c + 10) * (c > 1 OR of_source <= (SELECT few_raters FROM scale))
        FROM (
            SELECT
                co_raters - total(a.rating + b.rating IS NOT NULL) AS c,
                max(sum_sq_diff - total((a.rating - b.rating) * (a.rating - b.rating)), 0) AS s,
                raters - count(a.rating) AS of_source,
                item.rating_count - count(b.rating) AS of_item
            FROM user_keys AS crawler
            LEFT JOIN keyed_ratings AS a ON a.user_key = crawler.user_key AND a.item_key = rated_key
            LEFT JOIN keyed_ratings AS b ON b.user_key = crawler.user_key AND b.item_key = paired.item_key
            WHERE crawler.user_key IN (SELECT user_key FROM crawlers) -- found once, not for each pair
        )
    ) END AS weight,
    liking
FROM paired_sources AS paired
CROSS JOIN item_keys AS item ON item.item_key = paired.item_key
WHERE shape = 'affinity'
    AND paired.item_key
        BETWEEN (SELECT first_key FROM candidates) AND (SELECT last_key FROM candidates)
    AND CASE
        WHEN EXISTS (SELECT 1 FROM crawlers) THEN weight > 0
        ELSE co_raters > 1 OR raters <= (SELECT few_raters FROM scale)
    END;
