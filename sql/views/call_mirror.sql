-- No rows. Triggers insert into this view to move a rating in the mirror; NULL means none.
SELECT NULL AS old_user, NULL AS old_item, NULL AS user_id, NULL AS item_id, NULL AS rating
WHERE 0;
