-- No rows. Triggers insert into this view to store both sides of an item pair.
SELECT NULL AS item_key, NULL AS other_key WHERE 0;
