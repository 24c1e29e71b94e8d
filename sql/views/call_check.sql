-- No rows. Triggers insert into this view to run the checks that they share.
SELECT NULL AS user_id, NULL AS item_id, NULL AS rating WHERE 0;
