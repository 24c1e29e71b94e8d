-- One row per item and neighbor of it in the default model.
SELECT item_id, other_id, similarity, model FROM distance_neighbors
UNION ALL
-- The weight of affinity_terms.sql.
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
    source.name
FROM neighbor_source AS source
CROSS JOIN similarity
CROSS JOIN item_keys AS item ON item.item_id = similarity.item_id
CROSS JOIN item_keys AS other ON other.item_id = similarity.other_id
WHERE source.shape = 'affinity' AND weight > 0
UNION ALL
-- The weights behind an item's score. They are stored by rated item, hence a lookup for each.
SELECT item.item_id, other.item_id, item_weights.weight, source.name
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN item_keys AS other
CROSS JOIN item_weights
    ON item_weights.model_key = source.model_key
    AND item_weights.rated_key = other.item_key
    AND item_weights.item_key = item.item_key
WHERE source.shape = 'item_weights' AND NOT source.leads AND (weight > 0 OR source.centered)
UNION ALL
-- What an item leads to: next in a history, or in the same basket.
SELECT item.item_id, other.item_id, item_weights.weight, source.name
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN item_weights
    ON item_weights.model_key = source.model_key AND item_weights.rated_key = item.item_key
CROSS JOIN item_keys AS other ON other.item_key = item_weights.item_key
WHERE source.leads AND weight > 0 AND other.item_key <> item.item_key
UNION ALL
-- The cosine of two items' factors.
SELECT
    item.item_id,
    other.item_id,
    (
        SELECT sum(
            p.f0 * q.f0 + p.f1 * q.f1 + p.f2 * q.f2 + p.f3 * q.f3
            + p.f4 * q.f4 + p.f5 * q.f5 + p.f6 * q.f6 + p.f7 * q.f7
            + p.f8 * q.f8 + p.f9 * q.f9 + p.f10 * q.f10 + p.f11 * q.f11
            + p.f12 * q.f12 + p.f13 * q.f13 + p.f14 * q.f14 + p.f15 * q.f15
        )
        FROM item_factors AS p
        CROSS JOIN item_factors AS q
            ON q.model_key = p.model_key AND q.item_key = b.item_key AND q.part = p.part
        WHERE p.model_key = a.model_key AND p.item_key = a.item_key
    ) / (a.norm * b.norm),
    source.name
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN model_items AS a ON a.model_key = source.model_key AND a.item_key = item.item_key
CROSS JOIN model_items AS b ON b.model_key = source.model_key AND b.item_key <> a.item_key
CROSS JOIN item_keys AS other ON other.item_key = b.item_key
WHERE source.shape = 'factors' AND a.norm > 0 AND b.norm > 0;
