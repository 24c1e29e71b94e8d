-- One row per request, neighbor of the user, and item that the neighbor rated.
SELECT
    requests.user_id,
    requests.model_key,
    signals.item_key,
    user_weights.neighbor_key,
    signals.rating,
    user_weights.weight,
    user_weights.weight * signals.x AS term
FROM requests
CROSS JOIN user_weights
    ON user_weights.model_key = requests.model_key AND user_weights.user_key = requests.user_key
CROSS JOIN signals
    ON signals.model_key = requests.model_key AND signals.user_key = user_weights.neighbor_key
WHERE requests.shape = 'user_weights';
