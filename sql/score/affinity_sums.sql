-- One row per request to `affinity` and item: the sum of its terms.
SELECT user_id, model_key, item_key, sum(liking * weight) AS total, sum(co_raters) AS support
FROM affinity_terms
GROUP BY item_key, user_id, model_key;
