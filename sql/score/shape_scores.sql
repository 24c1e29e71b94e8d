-- One row per request and item. Each part has rows only for the requests of its own shape.
SELECT user_id, model_key, item_key, score, support FROM distance_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM affinity_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM item_weight_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM user_weight_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM sequence_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM factor_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM own_item_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM trending_scores;
