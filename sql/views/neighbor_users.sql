-- One row per model of user weights, user, and neighbor of that user, with the neighbor's bias.
SELECT served_key, user_weights.model_key, user_weights.user_key, neighbor_key, bias
FROM models
CROSS JOIN user_weights USING (model_key)
LEFT JOIN model_users
    ON model_users.model_key = user_weights.model_key AND model_users.user_key = neighbor_key;
