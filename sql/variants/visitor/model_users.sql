-- The visitor's bias in each model, computed for this query only, and their neighbors' stored
-- biases.
SELECT * FROM folded_biases
UNION ALL
SELECT model_key, neighbor_key, bias FROM neighbor_users
WHERE served_key = :model_key AND user_key = :user_key;
