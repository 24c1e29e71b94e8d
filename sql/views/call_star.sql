-- No rows. Triggers insert into this view to count a star rating, with a `sign` of 1 or -1.
SELECT NULL AS sign, NULL AS user_key, NULL AS item_key, NULL AS rated_at WHERE 0;
