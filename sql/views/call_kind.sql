-- No rows. Triggers insert into this view when a kind has a new weight, or none.
SELECT NULL AS kind, NULL AS weight WHERE 0;
