-- One row per item with a rating or recent activity, and how much of that it has.
SELECT item_key, coalesce(recent, 0) / 224.0 AS recent, rating_count
FROM item_keys LEFT JOIN recent_items USING (item_id)
WHERE rating_count > 0 OR recent_items.recent > 0;
