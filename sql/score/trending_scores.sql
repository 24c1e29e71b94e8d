-- One row per request to `trending` and item.
SELECT user_id, model_key, item_key, recent AS score, rating_count AS support
FROM requests CROSS JOIN trends
WHERE shape = 'trending';
