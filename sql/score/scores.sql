-- One row per user and item that their model scores, whether or not they have rated it.
-- The first branch leaves out the members of blends: see blend_scores.sql for the test on the key.
SELECT user_id, model_key, item_key, score, support FROM shape_scores WHERE model_key > 0
UNION ALL
SELECT user_id, model_key, item_key, score, support FROM blend_scores;
