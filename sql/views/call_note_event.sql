-- No rows. Triggers insert a rowid into this view before a write that may change what it holds.
SELECT NULL AS event WHERE 0;
