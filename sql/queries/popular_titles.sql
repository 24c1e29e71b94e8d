-- One row per item with a title, the most rated first.
SELECT item_id, title
FROM items
LEFT JOIN item_keys USING (item_id)
WHERE typeof(title) = 'text'
ORDER BY rating_count DESC;
