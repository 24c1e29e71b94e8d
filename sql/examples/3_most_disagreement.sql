-- Of the most rated item's stored pairs, those that people rate least alike
SELECT similarity.item_id, other_id, title, co_raters, sum_sq_diff / co_raters AS mean_sq_diff
FROM similarity LEFT JOIN items ON items.item_id = other_id
WHERE similarity.item_id = (SELECT item_id FROM popular_items LIMIT 1) AND co_raters >= 5
ORDER BY mean_sq_diff DESC LIMIT 20;
