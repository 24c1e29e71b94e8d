-- One row per request to `trending` and item, scored by its recent activity.
-- The LIMIT skips reading the trends when nobody is served by `trending`: see shapes_in_use.sql.
WITH wanted AS MATERIALIZED (SELECT * FROM trends LIMIT iif('trending' IN shapes_in_use, -1, 0))

SELECT user_id, model_key, item_key, recent AS score, rating_count AS support
FROM requests CROSS JOIN wanted
WHERE shape = 'trending';
