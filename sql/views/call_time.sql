-- No rows. Triggers insert into this view when a rating may have a new time.
SELECT NULL AS user_id, NULL AS item_id WHERE 0;
