-- Among the 50 most rated items, the pairs that people rate most alike
WITH top AS (SELECT item_id FROM popular_items LIMIT 50)
SELECT DISTINCT -- a pair may be stored from one side or from both
    min(item_id, other_id) AS item_id,
    max(item_id, other_id) AS other_id,
    co_raters,
    sum_sq_diff / co_raters AS mean_sq_diff
FROM similarity
WHERE item_id IN top AND other_id IN top AND co_raters >= 5
ORDER BY mean_sq_diff LIMIT 20;
