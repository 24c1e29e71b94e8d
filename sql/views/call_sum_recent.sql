-- No rows. Inserting into this view sums each item's recent activity again.
SELECT NULL AS nothing_needed WHERE 0;
