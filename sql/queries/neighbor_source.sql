-- At most one row, if the model relates items: the place, among a blend's members, of the one that
-- does. Their keys count down.
SELECT (
    SELECT count(*) FROM models
    WHERE served_key = :model_key AND model_key < 0 AND model_key > source.model_key
)
FROM neighbor_source AS source;
