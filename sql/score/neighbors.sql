-- One row per item and neighbor of it in the browsed model. Only the part for its shape has rows.
SELECT item_id, other_id, similarity, model FROM distance_neighbors
UNION ALL
SELECT item_id, other_id, similarity, model FROM affinity_neighbors
UNION ALL
SELECT item_id, other_id, similarity, model FROM weight_neighbors
UNION ALL
SELECT item_id, other_id, similarity, model FROM following_neighbors
UNION ALL
SELECT item_id, other_id, similarity, model FROM factor_neighbors;
