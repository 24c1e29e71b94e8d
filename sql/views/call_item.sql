-- No rows. Triggers insert into this view to give an item a key, if it has none.
SELECT NULL AS item_id WHERE 0;
