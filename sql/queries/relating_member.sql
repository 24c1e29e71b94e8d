-- One row if the model relates items to each other: the index of the blend's member that does, or 0
-- if the model is not a blend.
SELECT coalesce(member_index, 0) FROM neighbor_source CROSS JOIN models USING (model_key);
