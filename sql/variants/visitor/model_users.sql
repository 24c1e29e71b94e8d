-- The visitor's bias in each model, never stored, and those of any neighbors that they have.
SELECT * FROM folded_biases
UNION ALL
SELECT model_key, neighbor_key, bias FROM neighbor_users
WHERE served_key = :model_key AND user_key = :user_key;
