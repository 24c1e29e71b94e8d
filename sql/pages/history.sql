-- One row per rating of a user's latest thirty.
SELECT item_id, title, rating, rated_at
FROM timed_ratings
LEFT JOIN items USING (item_id)
WHERE user_id = ?
ORDER BY rated_at DESC, rating DESC
LIMIT 30;
