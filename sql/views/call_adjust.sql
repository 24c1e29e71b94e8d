-- No rows. Triggers insert into this view when a rating is written or, as NULL, deleted.
SELECT NULL AS user_id, NULL AS item_id, NULL AS rating WHERE 0;
