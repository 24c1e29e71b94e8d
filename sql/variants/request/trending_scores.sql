-- One row per item with a rating or recent activity, scored by that activity.
SELECT :user_id AS user_id, :model_key AS model_key, item_key, recent AS score, rating_count AS support
FROM trends;
