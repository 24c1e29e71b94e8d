-- No rows. Triggers insert into this view once the counts of a write are complete.
SELECT NULL AS nothing_needed WHERE 0;
