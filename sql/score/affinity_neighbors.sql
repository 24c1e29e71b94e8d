-- One row per item and neighbor of it, if the browsed model is `affinity`. The similarity is the
-- weight that affinity_terms.sql explains, without the crawlers' ratings.
SELECT item_id, other_id, weight AS similarity, model
FROM (
    SELECT
        similarity.item_id,
        similarity.other_id,
        (
            SELECT c / of_source * c / (c + (of_item - c) / 4) * c / (c + s / (SELECT variance FROM scale))
                * c / (c + 10) * (c > 1 OR of_source <= (SELECT few_raters FROM scale))
            FROM (
                SELECT
                    co_raters - total(a.rating + b.rating IS NOT NULL) AS c,
                    max(sum_sq_diff - total((a.rating - b.rating) * (a.rating - b.rating)), 0) AS s,
                    item.rating_count - count(a.rating) AS of_source,
                    other.rating_count - count(b.rating) AS of_item
                FROM user_keys AS crawler
                LEFT JOIN keyed_ratings AS a ON a.user_key = crawler.user_key AND a.item_key = item.item_key
                LEFT JOIN keyed_ratings AS b ON b.user_key = crawler.user_key AND b.item_key = other.item_key
                WHERE crawler.user_key IN (SELECT user_key FROM crawlers) -- found once, not for each pair
            )
        ) AS weight,
        source.name AS model
    FROM neighbor_source AS source
    CROSS JOIN similarity
    CROSS JOIN item_keys AS item ON item.item_id = similarity.item_id
    CROSS JOIN item_keys AS other ON other.item_id = similarity.other_id
    WHERE source.shape = 'affinity'
)
WHERE weight > 0;
