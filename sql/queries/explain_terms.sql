-- One row per rated item or neighbor behind a score, before the division by D.
SELECT
    terms.model_key,
    'rating' AS kind,
    rated.item_id AS source_id,
    items.title,
    terms.rating,
    terms.weight,
    coalesce(
        terms.co_raters,
        (SELECT co_raters FROM pairs WHERE item_key = :item_key AND other_key = terms.rated_key),
        (SELECT count(*) FROM co_ratings WHERE item_key = :item_key AND other_key = terms.rated_key)
    ) AS co_raters,
    terms.term
FROM (
    SELECT model_key, item_key, rated_key, rating, weight, co_raters, weight * rating AS term
    FROM distance_terms
    UNION ALL
    SELECT model_key, item_key, rated_key, rating, weight, co_raters, liking * weight
    FROM affinity_terms
    UNION ALL
    SELECT model_key, item_key, rated_key, rating, weight, NULL, term
    FROM item_weight_terms
    UNION ALL
    SELECT model_key, item_key, rated_key, rating, weight, NULL, term
    FROM sequence_terms
) AS terms
CROSS JOIN item_keys AS rated ON rated.item_key = terms.rated_key
LEFT JOIN items ON items.item_id = rated.item_id
WHERE terms.item_key = :item_key
UNION ALL
SELECT
    terms.model_key, 'neighbor', neighbor.user_id, NULL, terms.rating, terms.weight, NULL, terms.term
FROM user_weight_terms AS terms
CROSS JOIN user_keys AS neighbor ON neighbor.user_key = terms.neighbor_key
WHERE terms.item_key = :item_key;
