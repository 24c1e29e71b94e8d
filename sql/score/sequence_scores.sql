-- One row per request and item that the model knows: the sum of the item's terms.
SELECT sums.user_id, sums.model_key, sums.item_key, sums.score, sums.support
FROM (
    SELECT user_id, model_key, item_key, sum(term) AS score, count(*) AS support
    FROM sequence_terms
    GROUP BY item_key, user_id, model_key
) AS sums
CROSS JOIN model_items
    ON model_items.model_key = sums.model_key AND model_items.item_key = sums.item_key;
