-- One row per neighbor of the user whose rating contributes to the item's score. The columns are
-- those of explain_ratings.sql.
SELECT
    terms.model_key,
    'neighbor' AS kind,
    neighbor.user_id AS source_id,
    NULL AS title,
    terms.rating,
    terms.weight,
    NULL AS co_raters,
    terms.term
FROM user_weight_terms AS terms
CROSS JOIN user_keys AS neighbor ON neighbor.user_key = terms.neighbor_key
WHERE terms.item_key = :item_key;
