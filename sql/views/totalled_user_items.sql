-- One row per pair that has a total or a rating.
SELECT user_id, item_id FROM events
UNION SELECT user_id, item_id FROM adjustments
UNION SELECT user_id, item_id FROM ratings;
