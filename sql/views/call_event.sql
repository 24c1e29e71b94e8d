-- No rows. Triggers insert into this view once an event is written.
SELECT
    NULL AS event, NULL AS user_id, NULL AS item_id, NULL AS acted_at, NULL AS amount, NULL AS event_id
WHERE 0;
