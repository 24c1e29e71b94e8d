-- One row per item with a rating or recent activity, the most active lately first.
SELECT item_keys.item_id, trends.recent AS score, items.title
FROM trends
CROSS JOIN item_keys USING (item_key)
LEFT JOIN items ON items.item_id = item_keys.item_id
WHERE item_keys.item_id NOT IN hidden_items
ORDER BY round(recent, 9) DESC, trends.rating_count DESC, item_keys.id_order, item_keys.item_id;
