-- One row per shape in the model that a request names.
SELECT shape FROM models WHERE served_key = :model_key;
