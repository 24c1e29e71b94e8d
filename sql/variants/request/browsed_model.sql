-- The model that a request names.
SELECT :model_key AS served_key;
