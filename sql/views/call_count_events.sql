-- No rows. Triggers insert into this view after a write to `events`.
SELECT NULL AS nothing_needed WHERE 0;
