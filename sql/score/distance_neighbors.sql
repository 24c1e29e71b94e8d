-- One row per item and neighbor of it, if the browsed model is `distance`.
SELECT similarity.item_id, similarity.other_id, similarity.similarity, source.name AS model
FROM neighbor_source AS source
CROSS JOIN similarity
WHERE source.shape = 'distance';
