-- Among the 50 most rated items, the pairs that people rate most alike
WITH top AS (SELECT item_id FROM popular_items LIMIT 50)
SELECT item_id, other_id, co_raters, sum_sq_diff / co_raters AS mean_sq_diff
FROM similarity
WHERE item_id IN top AND other_id IN top AND item_id < other_id AND co_raters >= 5
ORDER BY mean_sq_diff LIMIT 20;
