-- No rows. Inserting into this view counts a range of days again. `call_sum_recent` must follow.
SELECT NULL AS first_day, NULL AS last_day WHERE 0;
