-- One row per request, item that the user rated, and item that the rated one has a weight for.
SELECT
    requests.user_id,
    requests.model_key,
    item_weights.item_key,
    signals.item_key AS rated_key,
    signals.rating,
    item_weights.weight,
    NULL AS co_raters,
    item_weights.weight * (signals.x + item_weights.shift) AS term
FROM requests
CROSS JOIN signals
    ON signals.model_key = requests.model_key AND signals.user_key = requests.user_key
CROSS JOIN item_weights
    ON item_weights.model_key = requests.model_key AND item_weights.rated_key = signals.item_key
WHERE requests.shape = 'item_weights';
