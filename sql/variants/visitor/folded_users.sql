-- One row per model that scores the visitor: the requested one and, in a blend, its members.
SELECT model_key, :user_key AS user_key, shape, damping FROM models WHERE served_key = :model_key;
