-- No rows. Triggers insert into this view to fill `item_days` for a range of days.
SELECT NULL AS first_day, NULL AS last_day WHERE 0;
