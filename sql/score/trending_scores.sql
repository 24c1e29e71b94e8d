-- One row per request to `trending` and item.
WITH wanted AS MATERIALIZED (SELECT * FROM trends LIMIT iif('trending' IN shapes_in_use, -1, 0))

SELECT user_id, model_key, item_key, recent AS score, rating_count AS support
FROM requests CROSS JOIN wanted
WHERE shape = 'trending';
