-- One row per "request": the user and the model or, for a blend, also each of its members.
SELECT :user_id AS user_id, :user_key AS user_key, model_key, shape, member_index
FROM models
WHERE served_key = :model_key;
