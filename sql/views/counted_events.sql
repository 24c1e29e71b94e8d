-- One row per positive event that the trend has counted as it now stands.
SELECT event, user_id, item_id, acted_at, basket_id
FROM dated_events
WHERE positive AND +event NOT IN (SELECT event FROM changing_events);
