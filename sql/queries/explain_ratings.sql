-- One row per rated item that contributes to the item's score. `term` is its contribution before
-- any division that makes the score an average.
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
FROM terms
CROSS JOIN item_keys AS rated ON rated.item_key = terms.rated_key
LEFT JOIN items ON items.item_id = rated.item_id
WHERE terms.item_key = :item_key;
