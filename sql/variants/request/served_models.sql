-- The one row of a request that names its user and its model.
SELECT :user_id AS user_id, :user_key AS user_key, :model_key AS served_key;
