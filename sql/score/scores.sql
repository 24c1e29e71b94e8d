-- One row per user and item that their model scores, rated or not.
SELECT user_id, model_key, item_key, score, support FROM shape_scores WHERE model_key > 0
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM blend_scores;
