-- No rows. Triggers insert into this view to store the new pairs that a rating forms.
SELECT NULL AS user_key, NULL AS item_key WHERE 0;
