-- One row per item and other item, in a model of factors, with the cosine of their factor vectors.
SELECT
    item.item_id,
    other.item_id AS other_id,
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
    ) / (a.norm * b.norm) AS similarity,
    source.name AS model
FROM neighbor_source AS source
CROSS JOIN item_keys AS item
CROSS JOIN model_items AS a ON a.model_key = source.model_key AND a.item_key = item.item_key
CROSS JOIN model_items AS b ON b.model_key = source.model_key AND b.item_key <> a.item_key
CROSS JOIN item_keys AS other ON other.item_key = b.item_key
WHERE source.shape = 'factors' AND a.norm > 0 AND b.norm > 0;
