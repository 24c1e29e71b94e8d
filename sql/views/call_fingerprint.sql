-- No rows. Inserting a user and an item here leaves their fingerprints in `fingerprints`.
SELECT NULL AS user_id, NULL AS item_id WHERE 0;
