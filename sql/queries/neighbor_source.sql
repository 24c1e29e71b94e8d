-- At most one row: whether the model relates items to each other.
SELECT model_key FROM neighbor_source;
