-- One row per positive event that the trend has counted in its current form. That leaves out those
-- that the running statement is changing.
SELECT event, user_id, item_id, acted_at, basket_id
FROM dated_events
WHERE positive AND +event NOT IN (SELECT event FROM changing_events);
