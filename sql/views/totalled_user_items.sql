-- One row per user-item pair that has an event, an adjustment or a rating.
SELECT user_id, item_id FROM events
UNION SELECT user_id, item_id FROM adjustments
UNION SELECT user_id, item_id FROM ratings;
