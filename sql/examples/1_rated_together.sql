-- What goes most often with the most rated item, of its stored pairs
SELECT similarity.item_id, other_id, title, co_raters
FROM similarity LEFT JOIN items ON items.item_id = other_id
WHERE similarity.item_id = (SELECT item_id FROM popular_items LIMIT 1)
ORDER BY co_raters DESC LIMIT 20;
