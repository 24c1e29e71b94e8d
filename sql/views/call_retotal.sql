-- No rows. Triggers insert into this view to have the stale pairs totalled.
SELECT NULL AS nothing_else WHERE 0;
