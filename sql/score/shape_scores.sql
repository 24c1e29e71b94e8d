-- One row per request and item, whatever the model's shape. The other shapes find no request.
SELECT user_id, model_key, item_key, score, support FROM distance_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM affinity_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM weight_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM factor_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM own_item_scores
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM trending_scores;
